"""Opening a level as it was at a git revision.

The files that it needs are copied from git's objects to a temporary folder. Only commands that read objects are run,
so the work tree and the index stay as they are, and no hook, filter or other program that a repository names starts.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scene import Scene, load_scene
from scene.errors import SceneError, emit, located, quietly
from scene.support.files import LFS_PULL, recording
from scene.support.limits import MAX_DEPTH
from scene.support.values import folded
from scene.support.words import listing

_LINK, _SUBMODULE = "120000", "160000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s")
_UNITY = (".unity", ".prefab")
# Windows refuses a folder with a longer path, unless the path starts with this prefix.
_LONGEST_PATH = 247
_EXTENDED = "\\\\?\\"


class _Entry(NamedTuple):
    repository: Path
    mode: str
    oid: str


def load_revision(
    source: str, revision: str, load: Callable[[Path], Scene] = load_scene, present: Scene | None = None
) -> Scene:
    """The level at `source` as it was at `revision`, with the prefabs, models and settings that it had then.

    The `present` level tells which files are likely to be needed, and which warnings have been raised already.
    """
    path = Path(os.path.realpath(os.path.expanduser(source)))  # noqa: PTH111
    label = f"{source} at {revision}"
    temporary = _extended(os.path.realpath(tempfile.gettempdir()))
    with located(label), tempfile.TemporaryDirectory(prefix="unwalk-", dir=temporary) as folder:
        copy = _Copy(Path(folder), path, revision)
        copy.prefetch(present._inner.files if present else ())
        while True:
            with recording() as wanted, quietly():
                try:
                    level, failure = load(copy.of(path)), ""
                except SceneError as error:
                    level, failure = None, copy.renamed(str(error).removeprefix(f"{copy.of(path)}: "))
            # What a file refers to is known only once it has been read.
            if not copy.fetch(list(wanted)):
                break
        if level is None:
            raise SceneError(failure)
    if copy.borrowed:
        emit([f"{label}: git has no old version of {listing(copy.borrowed)}, so the present one is used"])
    level = level._inner.relocated(path, copy.renamed)
    emit(f"{label}: {note}" for note in level.warnings if not (present and note in present.warnings))
    return level


def _extended(path: str) -> str:
    r"""A path on a Windows drive, in the form that has no limit on its length.

    >>> print(_extended(r"C:\Temp"), _extended("/tmp"))
    \\?\C:\Temp /tmp
    """
    return _EXTENDED + path if re.match(r"[A-Za-z]:\\", path) else path


class _Copy:
    """A revision's files, written on demand under `folder`, each at its whole real path, so that `..` still works."""

    def __init__(self, folder: Path, scene: Path, revision: str) -> None:
        self._folder, self._anchor = folder, Path(scene.anchor)
        nearest = next(parent for parent in scene.parents if parent.is_dir())
        found = _git(nearest, "rev-parse", "--show-toplevel", failure="the file is not in a git repository")
        self._top = Path(os.fsdecode(found).rstrip("\r\n")).resolve()
        unknown = f"git knows no revision {revision!r}; a shallow clone may need `git fetch` first"
        if not revision or revision.startswith(("-", "^")) or "\0" in revision:
            raise SceneError(f"{revision!r} is not a git revision")
        named = _git(self._top, "rev-parse", "--verify", "--end-of-options", revision, failure=unknown)
        self._entries: dict[Path, _Entry] = {}
        self._commits: dict[Path, str] = {}  # By repository, as a submodule has its own.
        self._lacking_lfs: dict[Path, None] = {}
        self._list(self._top, named.decode().strip(), self._top)
        self._follow_links()
        if all(len(str(folder)) + len(str(path)) <= _LONGEST_PATH for path in self._entries):
            self._folder = Path(str(folder).removeprefix(_EXTENDED))  # Not every program takes the other form.
        self._spellings = {folded(str(path)): path for path in self._entries}
        self._tried: set[Path] = set()
        self.borrowed: list[Path] = []
        if folded(str(scene)) not in self._spellings:
            raise SceneError(f"that revision has no {os.path.relpath(scene, self._top)!r}; the file is new, or renamed")
        self.fetch([self.of(scene)])

    def of(self, path: Path) -> Path:
        return self._folder / path.relative_to(self._anchor)

    def renamed(self, text: str) -> str:
        """A message about the copy, as one about the user's own files."""
        if LFS_PULL in text and self._lacking_lfs:
            text = text.replace(LFS_PULL, " and ".join(map(self._lfs_fetch, self._lacking_lfs)))
        return text.replace(f"{self._folder}{os.sep}", str(self._anchor))

    def _lfs_fetch(self, repository: Path) -> str:
        """The command that gets this revision's LFS files. A pull gets only those of the one that is checked out."""
        remotes = os.fsdecode(_git(repository, "remote")).split()
        remote = "origin" if "origin" in remotes or not remotes else remotes[0]
        where = "" if repository == self._top else f" in the submodule {os.path.relpath(repository, self._top)!r}"
        return f"`git lfs fetch {remote} {self._commits[repository]}`{where}"

    def prefetch(self, paths: Iterable[Path]) -> None:
        real = (Path(os.path.realpath(path)) for path in paths)
        self.fetch([self.of(path) for path in real if path in self._entries])

    def fetch(self, copies: Iterable[Path]) -> bool:
        """Write the files that a load asked for. Returns whether there is any that it did not have."""
        wanted = []
        for copy in (Path(os.path.normpath(copy)) for copy in copies):
            if copy not in self._tried:
                self._tried.add(copy)
                if not copy.is_relative_to(self._folder):
                    self.borrowed.append(copy)  # It is named by an absolute path.
                    continue
                path = self._anchor / copy.relative_to(self._folder)
                wanted.append(path if path in self._entries else self._spellings.get(folded(str(path)), path))
                if path.suffix.lower() in _UNITY:
                    wanted += self._project_files(path)
        missing = [path for path in dict.fromkeys(wanted) if not self.of(path).exists()]
        outside = [path for path in missing if not path.is_relative_to(self._top) and path.is_file()]
        for path in outside:
            self.of(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self.of(path))
        self.borrowed += outside
        tracked = [path for path in missing if path in self._entries]
        for path, data in zip(tracked, _contents([self._entries[path] for path in tracked]), strict=True):
            self.of(path).parent.mkdir(parents=True, exist_ok=True)
            self.of(path).write_bytes(data)
            if _LFS_POINTER.match(data):
                self._lacking_lfs[self._entries[path].repository] = None
        return bool(outside or tracked)

    def _project_files(self, scene: Path) -> list[Path]:
        """What the Unity reader finds by looking through folders rather than by name. Listed once for a project."""
        roots = {parent.parent for parent in scene.parents if folded(parent.name) in ("assets", "packages")}
        roots = {root for root in roots if root not in self._tried}
        self._tried |= roots
        return [
            path
            for root in roots
            for path in self._entries
            if (path.suffix.lower() == ".meta" or path.parent.name == "ProjectSettings") and path.is_relative_to(root)
        ]

    def _list(self, repository: Path, commit: str, under: Path) -> None:
        self._commits[repository] = commit
        for line in _git(repository, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, name = os.fsdecode(line).partition("\t")
            mode, _, oid = facts.split()
            path = under / name
            if ".." in path.parts or PurePosixPath(name).is_absolute() or not path.is_relative_to(under):
                continue  # Git would refuse to check it out too.
            if mode != _SUBMODULE:
                self._entries[path] = _Entry(repository, mode, oid)
            elif (path / ".git").exists():
                try:
                    self._list(path, oid, path)
                except SceneError as error:
                    emit([f"the submodule {name!r} is left out of the old level: {error}"])

    def _follow_links(self) -> None:
        """Put in place of each symbolic link what it leads to, so that none is ever made on disk."""
        links = {path: entry for path, entry in self._entries.items() if entry.mode == _LINK}
        targets = {
            path: Path(os.path.normpath(path.parent / os.fsdecode(target)))
            for path, target in zip(links, _contents(list(links.values())), strict=True)
        }
        files = {path: entry for path, entry in self._entries.items() if path not in links}
        self._entries = dict(files)
        for link, target in targets.items():
            for _ in range(MAX_DEPTH):
                target = targets.get(target, target)
            within = [target] if target in files else [path for path in files if path.is_relative_to(target)]
            self._entries.update({link / path.relative_to(target): files[path] for path in within})


def _contents(entries: list[_Entry]) -> list[bytes]:
    """The bytes of each blob; for a Git LFS pointer, of the file in the local store, if it is there."""
    blobs: dict[_Entry, bytes] = {}
    for repository in {entry.repository for entry in entries}:
        own = [entry for entry in entries if entry.repository == repository]
        stream = _git(repository, "cat-file", "--batch", given="".join(f"{entry.oid}\n" for entry in own).encode())
        at = 0
        for entry in own:
            start = stream.index(b"\n", at) + 1
            size = stream[at:start].split()[-1]
            if not size.isdigit():
                raise SceneError("this clone lacks some of that revision's files; fetch them first")
            at = start + int(size) + 1
            blobs[entry] = _from_lfs(repository, stream[start : at - 1])
    return [blobs[entry] for entry in entries]


def _from_lfs(repository: Path, data: bytes) -> bytes:
    if pointer := _LFS_POINTER.match(data):
        store, oid = os.fsdecode(_git(repository, "rev-parse", "--git-common-dir")).rstrip("\r\n"), pointer[1].decode()
        if (path := repository / store / "lfs" / "objects" / oid[:2] / oid[2:4] / oid).is_file():
            return path.read_bytes()
    return data


def _git(folder: Path, *arguments: str, given: bytes = b"", failure: str = "git failed") -> bytes:
    # Inside a hook, GIT_DIR and its like point at the hook's repository, and may be relative.
    bound = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    environment = {key: value for key, value in os.environ.items() if key not in bound}
    # A partial clone would otherwise fetch what it lacks.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]
    try:
        ran = subprocess.run(command, input=given, capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        raise SceneError("git is needed to read a revision, and it is not installed or not on PATH") from None
    if ran.returncode:
        said = " ".join(ran.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
        raise SceneError(f"{failure} (git: {said})")
    return ran.stdout
