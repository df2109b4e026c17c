"""The form in which a store remembers its profile: a shipped one by name, any other as a copy."""

import json

from tagwell.contracts.errors import ProfileError
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import DEFAULT, Profile, load_profile, parse_profile
from tagwell.pipeline.settings import secret_keys


def remember(pipeline: Pipeline) -> str:
    profile = pipeline.profile
    if profile.shipped:
        return json.dumps({"source": profile.source})
    plugins, withheld = [], {}
    for plugin in pipeline.plugins:
        secrets = secret_keys(plugin.instance.Settings, plugin.choice.settings)
        plugins.append(plugin.choice.model_dump(mode="json", exclude={"settings": secrets}))
        if secrets:
            withheld[plugin.name] = sorted(secrets)
    search = profile.search.model_dump(mode="json", exclude_unset=True)
    copy = {"plugins": plugins, "search": search}
    return json.dumps({"source": profile.source, "copy": copy, "withheld": withheld})


def recall_pipeline(remembered: str | None) -> Pipeline:
    """The plugins of a store for which no profile is named."""
    if not remembered:
        return Pipeline(load_profile(DEFAULT))
    profile = recall(remembered)
    try:
        return Pipeline(profile)
    except ProfileError as error:
        raise ProfileError(
            f"{error}; this is the profile that the store remembers, so mend the installation or "
            "name another, such as 'default'"
        ) from error.__cause__


def recall(remembered: str) -> Profile:
    """Rebuild the profile. Secrets were never stored, so they are read from its file again."""
    kept = json.loads(remembered)
    if "copy" not in kept:
        return load_profile(kept["source"])
    profile = parse_profile(kept["copy"], kept["source"])
    if kept["withheld"]:
        try:
            on_file = {
                choice.name: choice.settings for choice in load_profile(kept["source"]).plugins
            }
            for choice in profile.plugins:
                for key in kept["withheld"].get(choice.name, []):
                    choice.settings[key] = on_file[choice.name][key]
        except (ProfileError, KeyError):
            raise ProfileError(
                f"the store's profile has secret settings for {', '.join(kept['withheld'])}, which "
                f"are never stored, and {kept['source']} no longer gives them; name the profile"
            ) from None
    return profile
