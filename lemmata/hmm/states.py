"""The states of the hidden Markov model, and the coarser classes that they back off to."""

from collections.abc import Sequence

from lemmata.document import ABSENT, Tag
from lemmata.formats.tags import brackets

BOUNDARY = 0  # the state and the class before and after a sentence


class States:
    """As in TnT, a state is a tag and whether the word has a capital of its own. The commonest
    words also have a state for each of their tags, since *de* and *em* have other neighbours."""

    def __init__(self, tags: Sequence[Tag], own: Sequence[tuple[str, int]]) -> None:
        self.own = list(own)  # (form in lower case, index in `tags`)
        self.tag_ids = {tag: index for index, tag in enumerate(tags)}
        self._own = {pair: 2 * len(tags) + 1 + index for index, pair in enumerate(self.own)}

        kinds: dict[str, int] = {}
        self.classes = [BOUNDARY]  # of each state
        for tag in tags:
            kind = kinds.setdefault(
                brackets(tag)[0] if tag.upos == ABSENT else tag.upos, len(kinds)
            )
            self.classes += [2 * kind + 1, 2 * kind + 2]
        self.classes += [self.classes[2 * tag_id + 1] for _, tag_id in self.own]

    def of(self, form: str, tag: Tag, initial: bool) -> int:
        tag_id = self.tag_ids[tag]
        if form[0].isupper() and not initial:
            return 2 * tag_id + 2
        return self._own.get((form.lower(), tag_id), 2 * tag_id + 1)
