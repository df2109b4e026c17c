"""The form in which a store remembers its profile: a shipped one by name, any other as a copy."""

import json

import msgspec

from tagwell.contracts.errors import ProfileError
from tagwell.pipeline.profile import (
    DEFAULT,
    MAPPING,
    Profile,
    load_profile,
    parse_profile,
    read_document,
    shipped_digest,
)
from tagwell.pipeline.secrets import secret_keys
from tagwell_engine.pipeline.pipeline import Pipeline


def remember(pipeline: Pipeline) -> str:
    profile = pipeline.profile
    if profile.shipped:
        # Importing YAML costs a short command 5% more, so keep what this release's file says.
        parsed = {shipped_digest(profile.source): read_document(profile.source)}
        return json.dumps({"source": profile.source, "parsed": parsed})
    plugins, withheld = [], {}
    for plugin in pipeline.loaded:
        secrets = secret_keys(plugin.instance.Settings, plugin.choice.settings)
        settings = {k: v for k, v in plugin.choice.settings.items() if k not in secrets}
        plugins.append({"name": plugin.name, "settings": settings, "deferred": plugin.deferred})
        if secrets:
            withheld[plugin.name] = sorted(secrets)
    sections = {"plugins": plugins, "search": profile.search_settings}
    copy = msgspec.to_builtins(sections, str_keys=True, enc_hook=str)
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
            "name another, such as 'default', and keep it with 'tagwell retag --switch'"
        ) from error.__cause__


def recall(remembered: str) -> Profile:
    """Rebuild the profile. Secrets were never stored, so they are read from its file again."""
    kept = json.loads(remembered)
    if "copy" not in kept:
        if document := kept.get("parsed", {}).get(shipped_digest(kept["source"])):
            return parse_profile(document, kept["source"], trusted=True)
        return load_profile(kept["source"])
    profile = parse_profile(kept["copy"], kept["source"], trusted=True)
    if kept["withheld"] and kept["source"] == MAPPING:
        raise ProfileError(
            f"the store's profile has secret settings for {', '.join(kept['withheld'])}, which are "
            "never stored; give the profile again"
        )
    if kept["withheld"]:
        try:
            again = parse_profile(read_document(kept["source"]), kept["source"], trusted=True)
            on_file = {choice.name: choice.settings for choice in again.plugins}
            for choice in profile.plugins:
                for key in kept["withheld"].get(choice.name, []):
                    choice.settings[key] = on_file[choice.name][key]
        except (ProfileError, KeyError):
            raise ProfileError(
                f"the store's profile has secret settings for {', '.join(kept['withheld'])}, which "
                f"are never stored, and {kept['source']} no longer gives them; name the profile"
            ) from None
    return profile
