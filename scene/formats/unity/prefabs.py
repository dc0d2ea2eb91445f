"""Expanding prefab instances, so that a scene's records are all its own."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from scene.formats.unity import records as unity
from scene.formats.unity.assets import Assets
from scene.formats.unity.overrides import overridden, overrides_by_target
from scene.formats.unity.records import GAME_OBJECT, NULL, TRANSFORM, TRANSFORMS, Fields, Record, Ref, entries, ref
from scene.formats.unity.sources import Source, source_guid, survey
from scene.support.frozen import quickly

Records = dict[int, Record]
_Original = tuple[int, Record, list[str], bool]  # A source's record: its id, itself, its `_links` and `_is_root`.
_ID_BITS = 0x7FFFFFFFFFFFFFFF


def expand(path: Path, assets: Assets) -> Records:
    """Return a file's records with every instance replaced by copies of its source's, overrides applied.

    A GameObject gains the field `removed` if an instance removes it, and `unplaced` (why) if its place is unknown.
    """
    sources = survey(path, assets)
    fresh_ids = count(1 << 70)  # Beyond any id in a file.
    for guid, source in sources.items():
        source.records = _Expansion(source.records, fresh_ids, addressable=bool(guid)).of(sources)
    return sources[""].records


class _Expansion:
    """Expands one file. If it is `addressable`, a copy's id is `instance ^ original`, as other files expect."""

    def __init__(self, written: Records, fresh_ids: Iterator[int], *, addressable: bool) -> None:
        self.written, self.fresh_ids, self.addressable = written, fresh_ids, addressable
        self.records = {key: item for key, item in written.items() if item.kind != unity.INSTANCE and not item.stripped}
        self.placeholders: dict[int, dict[int, int]] = defaultdict(dict)  # By instance, then by original.
        self._originals: dict[Source, list[_Original]] = {}
        for key, item in written.items():
            if original := ref(item.fields, "m_CorrespondingSourceObject").id:
                self.placeholders[ref(item.fields, "m_PrefabInstance").id][original] = key

    def of(self, sources: dict[str, Source]) -> Records:
        for key, instance in self.written.items():
            if instance.kind == unity.INSTANCE and (guid := source_guid(instance)):
                self._place(key, instance, sources[guid])
        return self.records

    def _place(self, key: int, instance: Record, source: Source) -> None:
        if self._holds_whole_copy(key, source):
            return
        modification = unity.table(instance.fields, "m_Modification")
        changes = overrides_by_target(instance)
        originals = _with_true_root(source, changes) if source.guessed_root else source.records
        if unresolved := self._unresolved(self.placeholders[key], originals, source, changes):
            originals = originals | unresolved
        ids = {original: self._id(key, original) for original in originals}
        dropped = {item.id for item in entries(modification, "m_RemovedComponents", Ref)}
        removed = {item.id for item in entries(modification, "m_RemovedGameObjects", Ref)}
        described = self._description_of(source) if originals is source.records else _described(originals)
        for original, item, links, is_root in described:
            if original in dropped or ids[original] in self.records:  # Some old scenes hold the whole copy.
                continue
            fields = _relinked(item.fields, links, ids)
            if original in changes:
                fields = overridden(item.kind, fields, changes[original])
            if original in removed:
                fields = fields | {"removed": True}
            if is_root:
                fields = fields | {"m_Father": ref(modification, "m_TransformParent")}
            self.records[ids[original]] = item if fields is item.fields else Record(item.kind, fields)

    def _description_of(self, source: Source) -> list[_Original]:
        if source not in self._originals:
            self._originals[source] = _described(source.records)
        return self._originals[source]

    def _holds_whole_copy(self, instance: int, source: Source) -> bool:
        """Whether an old scene has the instance's objects itself, and the source's root is not among them."""
        held = {original: self.written[key] for original, key in self.placeholders[instance].items()}
        copied = {original for original, item in held.items() if item.kind in TRANSFORMS and not item.stripped}
        if not copied:
            return False
        return bool(source.problem) or held.keys().isdisjoint(
            key for key, *_, is_root in self._description_of(source) if is_root
        )

    def _id(self, instance: int, original: int) -> int:
        if original in self.placeholders[instance]:
            return self.placeholders[instance][original]
        if not self.addressable:
            return next(self.fresh_ids)
        key = (instance ^ original) & _ID_BITS
        usable = key and abs(original) < 1 << 64
        return key if usable and key not in self.written and key not in self.records else next(self.fresh_ids)

    def _unresolved(
        self, placeholders: dict[int, int], originals: Records, source: Source, changes: dict[int, list[Fields]]
    ) -> Records:
        """Records for what the instance mentions and the source does not have, so that it can be reported."""
        lost = [
            original
            for original, key in placeholders.items()
            if original not in originals and self.written[key].stripped
        ]
        if not (lost or source.problem or source.holds_colliders or source.guessed_root):
            return {}
        root = next((key for key, item in originals.items() if _is_root(item)), 0)
        why = source.problem or f"its object is not found in {source.label}; unpack the instance in Unity"
        made: Records = {}
        for original in lost:
            kind = self.written[placeholders[original]].kind
            other = next(self.fresh_ids)
            if kind == GAME_OBJECT or kind in TRANSFORMS:
                owner, transform = (original, other) if kind == GAME_OBJECT else (other, original)
                made[owner] = Record(GAME_OBJECT, {"m_Name": "?", "unplaced": why})
                made[transform] = Record(TRANSFORM, {"m_GameObject": Ref(owner), "m_Father": Ref(root)})
        astray = [change for target in changes.keys() - originals.keys() for change in changes[target]]
        layers = _values_of("m_Layer", astray) if source.holds_colliders else []
        # The ids inside a model that a package imports are unknown, so what is set on its children is lost.
        static_flags = _values_of("m_StaticEditorFlags", astray) if source.guessed_root else []
        if root and (source.problem or layers or static_flags):
            unread: Fields = {"m_GameObject": ref(originals[root].fields, "m_GameObject"), "why": why}
            if source.is_model:  # Its colliders, if it has any, are on Default unless an override moves them.
                unread["layers"] = [*layers, 0] if source.problem and source.holds_colliders else layers
                unread |= {"static_flags": static_flags, "has_meshes": not source.problem}
            made[next(self.fresh_ids)] = Record(unity.UNREAD_PREFAB, unread)
        return made


def _values_of(path: str, changes: list[Fields]) -> list[object]:
    return [change.get("value") for change in changes if change.get("propertyPath") == path]


def _is_root(item: Record) -> bool:
    return item.kind in TRANSFORMS and not ref(item.fields, "m_Father").id


def _described(records: Records) -> list[_Original]:
    return [(key, item, _links(item.fields), _is_root(item)) for key, item in records.items()]


def _links(fields: Fields) -> list[str]:
    """The fields that refer to others in the same file. Only top-level fields and lists hold any that are used."""
    return [
        name
        for name, value in fields.items()
        if (
            value.id and not value.guid
            if type(value) is Ref
            else type(value) is list and value and type(value[0]) is Ref
        )
    ]


def _relinked(fields: Fields, links: list[str], ids: dict[int, int]) -> Fields:
    """Point references within the source at the copies."""
    fields = fields.copy() if links else fields
    for name in links:
        value = fields[name]
        fields[name] = [_copied(item, ids) for item in value] if type(value) is list else _copied(value, ids)
    return fields


def _copied(value: object, ids: dict[int, int]) -> object:
    if not isinstance(value, Ref) or value.guid:
        return value
    return quickly(Ref, (ids[value.id], "")) if value.id in ids else NULL


def _with_true_root(source: Source, changes: dict[int, list[Fields]]) -> Records:
    """Infer a model root's true ids from the overrides, which always hold its name, position and rotation."""
    paths = {target: {str(change.get("propertyPath")) for change in changes[target]} for target in changes}

    def most_like(signs: set[str], otherwise: int) -> int:
        best = max(paths, key=lambda target: len(paths[target] & signs), default=0)
        return best if best and paths[best] & signs and otherwise not in paths else otherwise

    assert source.guessed_root
    owner, transform = source.guessed_root
    placing = {"m_RootOrder", "m_LocalRotation.w", "m_LocalEulerAnglesHint.x", *(f"m_LocalPosition.{a}" for a in "xyz")}
    ids = {key: key for key in source.records}
    for guess, true in ((owner, most_like({"m_Name"}, owner)), (transform, most_like(placing, transform))):
        if true not in source.records and true not in ids.values():
            ids[guess] = true
    return {
        ids[key]: Record(item.kind, _relinked(item.fields, _links(item.fields), ids))
        for key, item in source.records.items()
    }
