"""Makes train, dev and test from a clone of NYTK-NerKor: python convert_nerkor.py CLONE OUT"""

import sys
from collections.abc import Iterator
from pathlib import Path

from lemmata.document import Tag
from lemmata.formats.reader import read_corpus

DASHES = "-‒–—―"
QUOTATION_MARKS = ("„", "”", "“")


def mended(form: str, tag: Tag) -> Tag:
    """Tag quotation marks and dashes as punctuation, and take spaces out of XPOS."""
    if form in QUOTATION_MARKS:
        return Tag("PUNCT", "[Punct]", "_")
    if tag.upos == "X" and not form.strip(DASHES):
        return Tag("PUNCT", tag.xpos, "_")
    return tag._replace(xpos=tag.xpos.replace(" ", ""))


def converted(path: Path) -> Iterator[str]:
    """Yield the lines of a CoNLL-U Plus file as CoNLL-U."""
    for number, sentence in enumerate(read_corpus([path]), 1):
        yield f"# sent_id = {path.parent.parent.name}/{path.stem}-{number}\n"
        words = zip(sentence.forms, sentence.analyses, strict=True)
        for position, (form, (lemma, tag)) in enumerate(words, 1):
            yield "\t".join([str(position), form, lemma, *mended(form, tag), *"____"]) + "\n"
        yield "\n"


def main() -> None:
    """Convert the clone that the command line names."""
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    clone, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    # Lemmata's figures are for every other file of the test set.
    for theirs, ours, step in (("train", "train", 1), ("devel", "dev", 1), ("test", "test", 2)):
        paths = sorted((clone / "data" / "train-devel-test" / theirs).glob("*/*/*.conllup"))
        if not paths:
            sys.exit(f"{clone} has no data/train-devel-test/{theirs}")
        with (out / f"{ours}.conllu").open("x", encoding="utf-8") as file:
            for path in paths[::step]:
                file.writelines(converted(path))


if __name__ == "__main__":
    main()
