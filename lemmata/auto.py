"""The analyzer that finds each text's language."""

import threading
from collections.abc import Callable, Sequence

from lemmata.analyzer import BATCH_WORDS, Analyzer, BaseAnalyzer
from lemmata.lemmas.detection import LanguageDetector
from lemmata.model.folder import ModelFolder

AUTO = "auto"


class AutoAnalyzer(BaseAnalyzer):
    """Gives each text to the model of its language, which is loaded when a text first needs it."""

    def __init__(
        self,
        folders: Sequence[ModelFolder],
        open_analyzer: Callable[[ModelFolder], Analyzer],
        on_gpu: bool = False,
    ) -> None:
        self.model = AUTO
        self.batch_words = BATCH_WORDS["cuda" if on_gpu else "cpu"]
        self.detector = LanguageDetector(folders)
        self._folders = {folder.name: folder for folder in folders}
        self._open = open_analyzer
        self._analyzers: dict[str, Analyzer] = {}
        self._loading = threading.Lock()

    def for_text(self, text: str) -> Analyzer:
        """Return the analyzer of a text's language, or the first if the text does not tell."""
        return self.named(self.detector.model_of(text))

    def named(self, model: str) -> Analyzer:
        """Return the analyzer of one of the models."""
        if model not in self._analyzers:
            with self._loading:
                if model not in self._analyzers:
                    self._analyzers[model] = self._open(self._folders[model])
        return self._analyzers[model]
