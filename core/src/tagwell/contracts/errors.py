"""What Tagwell raises and warns with. Each message is written for the person who will read it."""


class TagwellError(Exception):
    """Base of every error that Tagwell raises on purpose."""


class InputError(TagwellError, ValueError):
    """A record, query, time or file was refused."""


class ConflictError(InputError):
    """A record has changed since the version that `if_version` names."""


class NotFoundError(TagwellError, LookupError):
    """No such record or associative tag."""


class ProfileError(TagwellError):
    """A profile, or a plugin that it names, cannot be loaded."""


class PluginError(TagwellError):
    """A plugin, or the process that ran it, failed where the failure cannot be stored."""


class UnavailableError(PluginError):
    """A plugin lacks its model or service, and has warned. Its records then fail quietly."""


class StoreError(TagwellError):
    """The store cannot be opened, read or written."""


class NoStoreError(StoreError):
    """There is no store at that place yet."""

    def __str__(self) -> str:
        return f"there is no store at {self.args[0]}; adding a record creates one"


class DamagedStoreError(StoreError):
    """Stored bytes are not what was written. The arguments are the store's label and the fault."""

    def __str__(self) -> str:
        return f"the store at {self.args[0]} is damaged: {self.args[1]}; restore a backup"


class TagwellWarning(UserWarning):
    """The call did its job, but something in it needs attention."""
