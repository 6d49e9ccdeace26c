"""The loss for partly annotated words, with which a trained network goes on learning."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from lemmata.crf.chain import FORBIDDEN
from lemmata.crf.labels import Labels
from lemmata.crf.network import CrfNetwork
from lemmata.crf.settings import CrfSettings
from lemmata.crf.train.batches import Batch
from lemmata.crf.train.losses import SumOfParts, TaggerWithLoss, log_total

_QUICKENING = 16.0


class _QuickRows(nn.Module):
    """Stores a matrix's new rows scaled down, so that Adam's steps move them further."""

    def __init__(self, n_old: int, n_rows: int) -> None:
        super().__init__()
        scales = torch.where(torch.arange(n_rows) < n_old, 1.0, _QUICKENING)
        self.scales = nn.Buffer(scales.unsqueeze(1), persistent=False)

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.scales

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scales


class TaggerWithPartialLoss(TaggerWithLoss):
    """Goes on training a network, on targets that several tags may agree with.

    A batch's tags are rows of `agreeing`, [targets, tags]. The loss is that of the marginal
    likelihood of all agreeing sequences (Tsuboi et al. 2008).
    """

    def __init__(
        self,
        network: CrfNetwork,
        settings: CrfSettings,
        labels: Labels,
        agreeing: Tensor,
        n_old_rows: Mapping[nn.Module, int],
    ) -> None:
        """The layers in `n_old_rows` learn faster in the rows that follow those."""
        for grown, n_old in n_old_rows.items():
            scaled = _QuickRows(n_old, len(grown.get_parameter("weight")))
            parametrize.register_parametrization(grown, "weight", scaled)
        super().__init__(network, settings, labels, [])
        for layer in self.modules():
            if isinstance(layer, SumOfParts):  # the trained rows hold their parts already
                nn.init.zeros_(layer.vectors.weight)
        self._allowed = [  # [targets, values] for each label
            agreeing.new_zeros(len(agreeing), label.n_values).index_add_(
                1, torch.as_tensor(label.values), agreeing
            )
            > 0
            for label in (labels.category, *self._rest)
        ]
        self._permitted = [
            self._allowed[0].float() @ torch.as_tensor(label.permitted).float() > 0
            for label in self._rest
        ]

    def _label_loss(self, number: int, scores: Tensor, chain: Tensor, batch: Batch) -> Tensor:
        def within(values: Tensor, table: Tensor) -> Tensor:
            return values.masked_fill(~table.to(values.device)[batch.tags], FORBIDDEN)

        def total(values: Tensor) -> Tensor:
            alone: Tensor = (values.logsumexp(dim=2) * batch.mask).sum()
            return (
                alone + log_total(values.log_softmax(2), chain, batch.mask) if len(chain) else alone
            )

        scores = scores.float()
        if number and self._settings.trains_masked:
            scores = within(scores, self._permitted[number - 1])
        return total(scores) - total(within(scores, self._allowed[number]))
