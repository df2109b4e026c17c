"""The project that a coding agent's working folder belongs to."""

import os
import re
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

OFF_FILE = ".tagwell-off"
WORKTREE = re.compile(r"gitdir: (.+)[/\\]\.git[/\\]worktrees[/\\]")


class Project(NamedTuple):
    root: Path
    """The Git repository around the working folder, or else that folder."""
    off_file: Path | None
    """The file that turns remembering off here, if there is one."""
    checkout: Path
    """The top of the files that the agent works on: `root`, or a linked worktree."""

    def within(self, root: Path) -> "Project":
        """The same folder, as part of the project in which a conversation began."""
        return self._replace(root=root, off_file=self.off_file or _off_file([root, *root.parents]))

    @property
    def namespace(self) -> str:
        """The folder's name for people, and a hash to tell apart folders of one name."""
        name = re.sub(r"[^\w.-]+", "-", self.root.name)[:64]
        return f"project-{name}-{blake2b(os.fsencode(self.root), digest_size=4).hexdigest()}"


def project_of(folder: str | Path) -> Project:
    """Find a folder's project. The folder need not exist any more.

    Args:
        folder: The working folder of a client or a user.
    """
    start = Path(os.path.realpath(folder))
    upwards = [start, *start.parents]
    # A home folder kept in Git for its dotfiles is not one project.
    home = Path(os.path.realpath(Path.home()))
    repositories = (each for each in upwards if each != home and os.path.lexists(each / ".git"))
    checkout = next(repositories, start)
    return Project(checkout, _off_file(upwards), checkout).within(_main_checkout(checkout))


def _off_file(folders: list[Path]) -> Path | None:
    return next(filter(os.path.lexists, (each / OFF_FILE for each in folders)), None)


def _main_checkout(repository: Path) -> Path:
    """A linked worktree shares the memory of the repository that it was made from."""
    try:
        link = WORKTREE.match((repository / ".git").read_text("utf-8", "replace"))
    except OSError:
        return repository
    return (repository / link[1]).resolve() if link else repository
