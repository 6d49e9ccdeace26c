"""The command `models`."""

import json
from argparse import ArgumentParser, Namespace

from lemmata.formats.writer import align
from lemmata.model.folder import ModelFolder, bundled_names


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of `models`."""
    parser.add_argument("model", nargs="*", help="names or folders (default: the bundled models)")
    parser.add_argument("--json", action="store_true", help="print recipes and scores too")


def run(arguments: Namespace) -> None:
    """List models with their engines, licences and credits."""
    folders = [ModelFolder.open(model) for model in arguments.model or bundled_names()]
    if arguments.json:
        cards = [{"name": folder.name} | folder.card.model_dump() for folder in folders]
        print(json.dumps(cards, ensure_ascii=False, indent=1))
        return
    rows = [("MODEL", "LANGUAGE", "ENGINES", "SIZE", "LICENCE")]
    for folder in folders:
        card = folder.card
        size = f"{sum(len(folder.read(name)) for name in card.files) / 1e6:.1f} MB"
        rows.append((folder.name, card.language, ",".join(card.engines), size, card.licence or "-"))
    print(align(rows), end="")
    for folder in folders:
        for credit in folder.card.credits:
            print(f"\n{folder.name}: {credit}")
