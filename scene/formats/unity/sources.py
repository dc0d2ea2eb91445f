"""The files that prefab instances come from, surveyed before anything is copied so that limits refuse quickly."""

from dataclasses import dataclass
from pathlib import Path

from scene.errors import SceneError, located
from scene.formats.unity.assets import Assets, is_model
from scene.formats.unity.records import GAME_OBJECT, INSTANCE, TRANSFORM, Record, Ref, ref
from scene.support.limits import MAX_DEPTH
from scene.support.words import chained

# A million objects, each with a transform and a collider.
MAX_RECORDS = 3_000_000
_MOST_COPIES = 3 * MAX_RECORDS  # In the scene and all its prefabs together.


@dataclass(eq=False)
class Source:
    """A scene, prefab or model. One that cannot be read is a bare root, with the cause in `problem`."""

    label: str
    records: dict[int, Record]
    problem: str = ""
    is_model: bool = False
    holds_colliders: bool = False  # Of a model: whether its importer adds them.
    guessed_root: tuple[int, int] | None = None  # The root's GameObject and Transform, if their true ids are unknown.
    size: int = 0  # Records once expanded.
    nesting: tuple[str, ...] = ()  # The longest chain of files below this one.


def survey(path: Path, assets: Assets) -> dict[str, Source]:
    """The sources that a scene uses, by guid, each after those that it uses. The scene is last, under ""."""
    found: dict[str, Source] = {}
    _visit("", Source(assets.project.label(path), assets.project.document(path).records), assets, found, {})
    _check_size(found[""], sum(source.size for source in found.values()), _MOST_COPIES)
    return found


def _visit(guid: str, source: Source, assets: Assets, found: dict[str, Source], chain: dict[str, str]) -> None:
    """Add a source to those `found`, after all that it uses. `chain` has the labels of those that led to it."""
    chain[guid] = source.label
    source.size = len(source.records)
    for inner_guid in filter(None, map(source_guid, source.records.values())):
        if inner_guid in chain:
            raise SceneError(f"prefabs form a cycle: {chained([*chain.values(), chain[inner_guid]])}")
        below = found.get(inner_guid) or _open(inner_guid, assets)
        if len(chain) + len(below.nesting) > MAX_DEPTH:
            names = chained([*chain.values(), below.label, *below.nesting])
            raise SceneError(f"prefabs nest more than {MAX_DEPTH} deep: {names}")
        if inner_guid not in found:
            _visit(inner_guid, below, assets, found, chain)
        source.size += below.size
        if len(below.nesting) >= len(source.nesting):
            source.nesting = (below.label, *below.nesting)
    _check_size(source, source.size, MAX_RECORDS)
    found[guid] = source
    del chain[guid]


def source_guid(record: Record) -> str:
    """The guid of an instance's source; "" for any other record, and for an old prefab's record of itself."""
    return ref(record.fields, "m_SourcePrefab").guid if record.kind == INSTANCE else ""


def _open(guid: str, assets: Assets) -> Source:
    label, importer = f"prefab {guid}", None
    try:
        path = assets.project.locate(guid)
        label = assets.project.label(path)
        with located(label):
            if not is_model(path):
                return Source(label, assets.project.document(path).records)
            importer = assets.importer(guid)
            source = Source(label, importer.records())
    except SceneError as error:
        owner, transform = importer.root_ids if importer else (-1, -2)
        root = {
            owner: Record(GAME_OBJECT, {"m_Name": Path(label).stem}),
            transform: Record(TRANSFORM, {"m_GameObject": Ref(owner)}),
        }
        source = Source(label, root, problem=str(error), guessed_root=(owner, transform))
    if importer:
        source.is_model, source.holds_colliders = importer.path.exists(), importer.adds_colliders
        source.guessed_root = None if importer.native else importer.root_ids
    return source


def _check_size(source: Source, size: int, limit: int) -> None:
    if size > limit:
        raise SceneError(
            f"prefabs expand to {size:,} objects and components; the limit is {limit:,}: "
            f"{chained([source.label, *source.nesting])}"
        )
