"""The classes of word that the rules name. Each word is a pattern, with `_` for a space."""

CLASSES = {
    "I": "i we",
    "degree": r"""(?!fly_|apply_|rely_|reply_)\w+ly much also still (?<!not_)(?:just|do(?!_not))
        kinda kind_of sort_of very quite so too even both super pretty a_bit somewhat way far""",
    "few": r"(?:(?!(?:my|for|to|with|about|if|that|who|and)_)\S+_){0,3}?",
    "attitude": """like love prefer hate dislike enjoy adore detest despise loathe avoid favou?r
        value prioriti[sz]e dread fear distrust boycott oppose refuse insist abstain swear_by
        steer_clear stay_away shy_away gravitate lean_towards? thrive care_about believe_in""",
    # An object that points at the conversation makes a remark of it: "I like that idea".
    "this": """this that these those it them you your how what where the_(?:idea|sound|look|way)
        the_(?:first|second|third|last|plan|suggestions?|options?|approach) option all_of both""",
    "habitually": """always never only usually normally generally typically mostly mainly rarely
        seldom exclusively strictly primarily hardly_ever tend_to try_not_to no_longer""",
    "past": r"""\w+[^e\W]ed agreed was were had did got knew thought said saw went made took meant
        heard told came found felt left bought (?:re|co)_\w+ed re(?:wrote|did|made|built|ran)""",
    # These tell of the moment even in the simple present: "I don't know", "I only need one".
    "momentary": r"""know think understand see get want need have remember recall mind care feel
        believe mean suppose guess agree expect seem wish hope ask say
        recogni[sz]e find wonder forget plan intend am are will would can \w+ing""",
    "bear": """eat drink have consume handle afford digest cope do deal take touch use watch
        drive fly swim walk wear climb manage lift sit be_around be_near sleep_(?:in|on|with)""",
    "condition": r"""allergic intolerant \w+phobic vegan vegetarian veggie pesc[ae]tarian
        teetotal\w* sober co?eliac diabetic asthmatic epileptic dyslexic autistic disabled deaf
        (?:colou?r_?)?blind hard_of_hearing left_handed pregnant kosher halal muslim jewish hindu
        (?:gluten|dairy|nut|sugar|alcohol|car|meat)_free plant_based introvert(?:ed)? minimalist
        in_a_wheelchair wheelchair_user in_recovery lactose""",
    "ailment": r"""allerg(?:y|ies) intolerance \w*phobia aversion sensitivit(?:y|ies) disability
        asthma diabetes arthritis dyslexia adhd epilepsy eczema ibs gout vertigo migraines
        co?eliac (?:motion|travel|sea)_?sickness epipen pacemaker wheelchair hearing_aids?
        (?:bad|dodgy|weak)_(?:knees?|back|hip|heart) sensitive_(?:skin|stomach)""",
    "leaning": """preference dislike distaste disdain stance fear hatred passion love fondness
        interest patience tolerance soft_spot sweet_tooth rule policy objection""",
    "disposed": """(?:a_)?(?:big_|huge_)?fan into keen_on fond_of partial_to drawn_to averse_to
        opposed_to against (?:afraid|scared|terrified|frightened|wary)_of sensitive_to prone_to
        passionate_about obsessed_with particular_about picky fussy big_on one_for
        uncomfortable""",
    "upset": """terrif(?:y|ies) scares? frightens? bores? annoys? irritates? bothers? distracts?
        overwhelms? drains? exhausts? disgusts? upsets? triggers? unsettles? repels?""",
    "unwell": r"""\w*sick ill nause\w+ queasy dizzy anxious nervous panic\w* uncomfortable uneasy
        itch\w* sneeze gag cringe wheez\w+ bloat\w+ jittery headaches? migraines? nightmares hives
        anxiety heartburn a_(?:rash|headache|migraine) the_(?:creeps|ick) claustrophobic bored
        restless overwhelmed miserable crazy mad nuts up_the_wall""",
    "body": "stomach gut skin knees? back ears eyes head joints sleep lungs hips? body",
    "hereafter": """from_now_on from_here_on (?:going|moving)_forward(?!_with) in_future henceforth
        for_future_reference as_a_(?:general_)?rule a_general_rule no_exceptions at_all_times
        house_rule permanently for_good ever_again under_no_circumstances""",
    "output": """answers? responses? repl(?:y|ies) messages emails explanations suggestions
        recommendations summaries recipes commits comments""",
    "serve": """give suggest recommend send show tell offer use call mention include add put book
        schedule ask write bring commit push apologi[sz]e""",
    "no_verb": r"mind been seen (?!bring)\w+ing a an the on in at to with so too has is again will",
    "favoured": "(?:least_|all_time_)?favourite preferred preference go_to pet_peeve",
    "abstain": "limit avoid stay_off stay_away cut_(?:out|down|back) be_careful_with watch_my",
    # These tell a fact that may change, which is evidence for a question and no standing statement.
    "biography": "live work rent own use drive study teach run report bank manage earn pay start",
    "function": r"""do does not should could may might must shall and or to in of is the a i we it
        but so already then now recently currently finally keep try look hear read put set cut let
        hit quit appreciate apologi[sz]e assume notice reali[sz]e bet doubt imagine promise thank
        require add click call create enter type open send sent wrote ran gave met spent built
        chose forgot lost paid sold won began brought kept became drove ate broke""",
    "feeling": r"""un(?:comfortable|pleasant|appealing|bearable|settling|engaging) off_putting
        boring bored tedious stressful overwhelming distracting annoying exhausting draining gross
        disgusting awful dreadful scary terrifying useless pointless impossible struggles? chore
        nightmare torture misery dread panic forbids? forbidden banned aversion reaction
        priority appeals? happiest at_home at_ease thrive values principles? beliefs religion""",
    # What may stand before an imperative.
    "lead": """and but so also please ok oh just then now btw ugh hey listen yeah no remember_to
        make_sure_(?:to|you) be_sure_to you_(?:should|must) (?:can|could)_you
        i_(?:want|need|would_like)_you_to""",
}
