"""Words that name a kind of business document, in the main European languages, Chinese and Japanese.

They are one hint among several at which lines are titles. A title that is not listed here is still verified.
"""

import re
from functools import lru_cache

from docsort.features.text import plain

# In lower case and without accents. A space may be absent or a hyphen.
_WORDS = {
    "invoice": "invoice|rechnung|facture|factura|fattura|factuur|faktura|fatura|lasku|szamla|发票|請求書",
    "credit note": "credit note|credit memo|credit invoice|refund|gutschrift|storno|rechnungskorrektur"
    "|korrekturrechnung|avoir|note de credit|nota de credito|abono|rectificativa|nota di credito"
    "|credit nota|credit factuur|kredit faktura|kredit nota|hyvitys|korygujaca|korekta|dobropis",
    "debit note": "debit note|debit memo|belastungsanzeige|note de debit|nota de debito|nota di debito",
    "reminder": "reminder|overdue|final demand|final notice|past due|mahnung|zahlungserinnerung|erinnerung"
    "|rappel|relance|mise en demeure|recordatorio|reclamacion|sollecito|herinnering|betalingsherinnering"
    "|aanmaning|paminnelse|betalningspaminnelse|rykker|purring|maksumuistutus|lembrete|upomnienie"
    "|wezwanie|upominka|督促状",
    "quotation": "quotation|quote|estimate|angebot|kostenvoranschlag|devis|presupuesto|cotizacion"
    "|preventivo|offert|orcamento|tilbud|tarjous|oferta|nabidka|报价单|見積書",
    "pro forma": "pro forma",
    "statement": "statement|kontoauszug|releve|extracto|estado de cuenta|estratto|rekeningoverzicht"
    "|extrato|kontoutdrag|kontoudtog|kontoutskrift|tiliote|wyciag|vypis|对账单",
    "order": "purchase order|order confirmation|order acknowledg|auftragsbestatigung|bon de commande"
    "|confirmation de commande|confirmacion de pedido|conferma d'ordine|orderbevestiging"
    "|orderbekraftelse|注文書",
    "delivery note": "delivery note|packing slip|packing list|despatch note|dispatch note|lieferschein"
    "|bon de livraison|albaran|documento di trasporto|pakbon|foljesedel|guia de remessa|送货单|納品書",
    "receipt": "receipt|quittung|kassenbon|recibo|ricevuta|scontrino|kwitantie|kvitt|kuitti"
    "|paragon|收据|領収書",
    "ticket": "ticket|fahrkarte|fahrschein|billet|biglietto|bilhete|biljett",
    "payslip": "pay slip|pay stub|gehaltsabrechnung|lohnabrechnung|entgeltabrechnung|bulletin de paie"
    "|bulletin de salaire|busta paga|loonstrook|lonespecifikation",
    "contract": "contract|agreement|vertrag|contrat|overeenkomst",
    "certificate": "certificat|bescheinigung|zeugnis|attestation",
    "remittance": "remittance advice|zahlungsavis|avis de paiement",
    "cancellation": "cancellation|kundigung|resiliation|cancelacion|disdetta|opzegging",
}
# These are also parts of common words, such as "estimated" and "savoir", so they count only on their own.
# The rest count anywhere, since many languages join words, and OCR drops spaces.
_WHOLE_WORDS = "refund|avoir|abono|rappel|relance|quote|estimate|devis|releve|billet|contract|contrat"
# Longer phrases come first, so that "credit invoice" is not taken for "invoice".
_PHRASES = sorted(
    ((phrase, kind) for kind, phrases in _WORDS.items() for phrase in phrases.split("|")),
    key=lambda each: -len(each[0]),
)
# A copy of a document is of the same kind, so these words add nothing to a title.
_COPY = re.compile(
    r"s?(kopie|kopia|copy|copie|copia|duplicate|duplicata|duplikat|duplicado|original|zweitschrift)"
)
_KIND_OF = {phrase.replace(" ", ""): kind for phrase, kind in _PHRASES}
_PATTERN = re.compile(
    "|".join(
        f"(?<![a-z]){phrase}(?![a-z])" if phrase in _WHOLE_WORDS.split("|") else phrase.replace(" ", "[ -]?")
        for phrase, _ in _PHRASES
    )
)


def without_copy_marks(wording: str) -> str:
    """Return a line's letters without any word for "copy" or "original"."""
    return _COPY.sub("", wording)


def kinds_named(line: str) -> frozenset[str]:
    """Return the kinds of document that a line names."""
    return frozenset(_KIND_OF[phrase] for phrase in _phrases_in(line))


def title_share(line: str, wording: str) -> float:
    """Return the share of a line's wording that names a kind: 1 for a bare title, and little for prose."""
    return min(1, sum(map(len, _phrases_in(line))) / max(1, len(wording.replace(" ", ""))))


@lru_cache(maxsize=4096)
def _phrases_in(line: str) -> list[str]:
    return [re.sub("[ -]", "", match) for match in _PATTERN.findall(plain(line))]
