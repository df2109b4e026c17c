"""Words that tell a date from another number when they stand next to it."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _plurals(text: str) -> frozenset[str]:
    return frozenset(f"{noun}s" for noun in _words(text))


def _nouns(text: str) -> frozenset[str]:
    return _words(text) | _plurals(text)


# Before a number

VERSION_LABELS = _nouns(
    "v ver version build rev revision firmware kernel patch sdk ip host score ratio split odds "
    "size section clause"
)
LABELS = VERSION_LABELS | _nouns(
    "port pid uid gid process id uuid no nr num number code pin otp passcode password ref "
    "reference serial sku isbn issn iso iec rfc ieee cve part item order invoice ticket issue bug "
    "pr case claim account acct card policy batch lot job task run worker node thread error status "
    "exit line row column col page p pp chapter figure fig table step phase stage level round "
    "option room suite ste apt apartment flat unit floor building box gate seat desk flight route "
    "bus train model form rule extension ext tel phone fax call dial mobile zip postcode offset "
    "index count total amount price balance qty quantity seed epoch sprint tracking customer user "
    "po windows office excel server"
)
# What a word stands for when a full stop follows it.
ABBREVIATIONS = {"c": "circa", "ca": "circa", "est": "established", "estd": "established"} | {
    label: label for label in _words("no nr ext p pp tel ref fig ver v rev apt ste")
}
CURRENCIES = _words("$ € £ ¥ ₹ ₩ ₽ usd eur gbp chf jpy cad aud inr cny sek nok dkk rs")
DATE_LABELS = _words(
    "on dated date day since until till from before after by due born dob expires expiry deadline "
    "effective signed created updated modified issued timestamp time at"
)
SURE_YEAR_LEADS = _words(
    "year years yr since during circa copyright © early late mid vintage throughout anno "
    "date deadline"
)
DATED_EVENTS = _words(
    "born died founded established dated published released graduated married retired joined "
    "expires effective"
)
TIME_PREPOSITIONS = _words("in until till til before after by from between through thru")
WEAK_YEAR_LEADS = _words("of for to than around with vs versus into towards toward beyond due")
# "As early as 2019" and "back to 1642": the word before "as" or "to" says that a time follows.
TIME_ADVERBS = _words("early late recently soon back ago")
PERIOD_EDGES = _words("end start beginning starting ending commencing")
DETERMINERS = _words("the a an our my your his her their its s this that")
PERIOD_PARTS = _words("end start beginning middle rest half most all much class as course part")
# They make "by 2000" or "of 2000" an amount.
QUANTITY_WORDS = _nouns(
    "grew grow grown rose rise risen fell fall fallen increase increased decrease decreased drop "
    "dropped reduce reduced cut raise raised lower lowered jumped climbed exceeded multiply "
    "multiplied divide divided set bump bumped cap capped limit limited maximum max minimum min "
    "total average sum count size length width height depth value score rating balance budget "
    "price cost fee salary rent deposit paid pay sold sell bought buy charge charged timeout "
    "capacity population batch out up down off short default threshold quota range ranging "
    "divisible resolution amount"
)
PAYING_WORDS = _words("paid pay sold sell sells bought buy rent rents rented charged")
# They make "from 1987" a process id.
PROCESS_WORDS = _words(
    "pid ppid forked reaped reparented sigterm sigkill sighup sigint sigquit sigchld sigsegv "
    "sigabrt"
)
LOG_WORDS = _words("signal received connection request message waiting exit exited killed process")
NUMBERED_THINGS = _nouns("card visa mastercard amex account number phone digit iban plate code")

# After a number

UNITS = (
    CURRENCIES
    | _words(
        "% ° + × x k m mm cm km mi ft feet kg g mg lb lbs oz ml l ms ns µs s sec min h hr hrs hz "
        "khz mhz ghz kb mb gb tb kib mib gib kbps mbps px dpi rpm rps qps fps w kw kwh mw mah v cc "
        "hp psi kcal sq sqm sqft pcs percent yen million billion bc bce am pm utc gmt"
    )
    | _nouns(
        "millisecond second minute hour day week month year metre meter kilometre kilometer mile "
        "yard acre gram kilo pound ton tonne litre liter gallon calorie watt volt degree bit byte "
        "pixel dollar euro cent buck rupee franc token"
    )
)
COUNTED = _words("people men women children staff more fewer each per apiece") | _plurals(
    "user customer employee attendee item unit record row line file page word request other time "
    "character member guest student ticket order point step message piece seat visitor vote"
)
STREETS = _words(
    "street st avenue ave road rd boulevard blvd drive dr lane ln way court ct parkway"
)
# A year often names one of these, on either side: "the 2025 budget", "Olympics 2024".
YEARLY_THINGS = _words("taxes census series earnings sales revenue olympics games finals") | _nouns(
    "budget roadmap plan forecast report review result figure goal target election season edition "
    "conference summit festival cup championship award audit tax survey vintage cohort intake "
    "calendar outlook strategy expo campaign agreement act crisis pandemic"
)
SAID_OF_A_YEAR = _words("is was will has saw marked brought s :")
# None of these is what a number counts.
FUNCTION_WORDS = _words(
    "a an the and or but nor so yet as at by for from in into of on onto to with without within "
    "about after before since until when while where which who that than then though although "
    "because if unless is was are were be been has had have does did do will would can could may "
    "might should must i we you he she it they this these those his her its our their my your us "
    "there here not no only alone also too onwards onward afterwards towards thus perhaps always "
    "sometimes seems looks feels marks brings remains means says shows starts ends begins via plus "
    "versus vs saw thanks regardless besides afterwards nowadays"
)

# Anywhere in the sentence

PAST_WORDS = _words(
    "was were did had went got took saw met made came gave left bought found began ran won lost "
    "said told felt wrote spoke sent since paid grew rose fell been flew drove broke sold built "
    "held kept ate became brought caught heard spent taught threw born gone done seen taken"
)
NOT_PAST = _words(
    "need red bed wed feed speed excited thrilled stoked scheduled booked planned expected "
    "supposed closed invited worried stressed concerned interested tired scared based detailed "
    "advanced limited related focused"
)
# Before a colon, these tell of the note and not of its date: "Noted: dentist on 3 May".
ACKNOWLEDGING = _words("noted saved recorded understood")
FUTURE_WORDS = _words("will ll shall gonna planning hope hoping let soon upcoming")
PLAN_WORDS = _words(
    "due deadline expiry plan plans need needs must should want wants remind aiming"
)
# Past in form, but their date is the plan's: "booked for Friday", "pushed to Friday".
MAKING_A_PLAN = _words("scheduled booked planned expected slated reserved arranged set confirmed")
RESCHEDULING = _words(
    "pushed moved postponed delayed rescheduled bumped shifted slipped push move postpone "
    "reschedule pushing postponing rescheduling"
)
MOVING_A_PLAN = RESCHEDULING | _words("extended changed deferred")
NO_OBJECT = FUNCTION_WORDS - DETERMINERS - _words("it us")
OPENING_A_CLAUSE = _words("and but so which who especially since because though although")
PLAN_LEADS = _words("to for by starting beginning")
# In the present tense, these speak of the future: "my lease ends in March", "I'm flying on Friday".
TIMETABLED = _words(
    "start begin end finish expire renew open close leave arrive depart land fly launch resume "
    "return retire graduate move come"
)
TIMETABLED_WITH_S = _plurals(
    "start begin end expire renew open close leave arrive depart land"
) | _words("finishes flies launches resumes retires graduates moves comes kicks runs happens takes")
ARRANGING = _words(
    "going coming flying moving leaving starting visiting travelling traveling meeting getting "
    "having heading running launching hosting attending seeing taking arriving retiring graduating "
    "presenting returning happening ending expiring"
)
PRESENT_BE = _words("am is are m re s im")
PRESENT_HAVE = _words("have has ve")
BEFORE_A_PARTICIPLE = _words(
    "be being get gets getting am is are m re the a an my our your days weeks"
)
ADVERBS = _words("not t also just now still finally all already actually probably")
# They stand between a date and its preposition: "for mid-March".
VAGUE_LEADS = _words("the early mid late - now")
PARTS_OF_DAYS = _plurals("morning lunchtime afternoon evening night")
YEARLY_EVENTS = _words("birthday birthdays bday anniversary annual annually yearly every")
