"""The wording of business documents in the languages that the drawn senders write."""

from typing import NamedTuple


class Language(NamedTuple):
    """One language's wording. Titles and closing sentences are in the order of `families.KINDS`."""

    titles: list[str]
    closings: list[str]
    labels: list[str]  # Number, date, customer and reference.
    columns: list[str]  # Description, quantity, amount and total.
    goods: list[str]
    trades: list[str]
    streets: list[str]
    stamps: list[str]
    notes: list[str]


def _language(*fields: str) -> Language:
    return Language(*(field.split("|") for field in fields))


LANGUAGES = {
    "en": _language(
        "Invoice|Credit note|Payment reminder|Quotation|Pro forma invoice|Statement",
        "Please pay within thirty days.|We will refund this sum to your account.|Our invoice is overdue."
        "|This offer holds for four weeks.|The goods follow once you have paid.|These items are still open.",
        "Number|Date|Customer|Your order",
        "Description|Quantity|Amount|Total",
        "Printer paper|Desk lamp|Cable reel|Safety gloves|Wall paint|Floor tiles|Labour|Delivery|Door hinge",
        "Supplies Ltd|Engineering|Trading Company|Logistics",
        "{} Road|{} Lane|{} Park",
        "PAID|RECEIVED|COPY|ENTERED",
        "Thank you for your custom.|Goods remain our property until paid for.|Our terms of sale apply.",
    ),
    "de": _language(
        "Rechnung|Gutschrift|Mahnung|Angebot|Proforma-Rechnung|Kontoauszug",
        "Zahlbar innerhalb von 14 Tagen.|Wir erstatten Ihnen den Betrag.|Unsere Rechnung ist noch offen."
        "|Die Preise gelten vier Wochen.|Wir liefern nach Zahlungseingang.|Bitte prüfen Sie die Posten.",
        "Nummer|Datum|Kunde|Ihr Zeichen",
        "Bezeichnung|Menge|Betrag|Summe",
        "Kopierpapier|Tischleuchte|Kabeltrommel|Handschuhe|Wandfarbe|Fliesen|Montage|Versand|Scharnier",
        "GmbH|Haustechnik KG|Handel AG|Spedition",
        "{}straße|{}weg|Am {}",
        "BEZAHLT|EINGEGANGEN|KOPIE|GEBUCHT",
        "Vielen Dank für Ihr Vertrauen.|Die Ware bleibt unser Eigentum.|Es gelten unsere Bedingungen.",
    ),
    "fr": _language(
        "Facture|Avoir|Rappel|Devis|Facture pro forma|Relevé de compte",
        "Payable sous trente jours.|Ce montant vous sera remboursé.|Notre facture reste impayée."
        "|Prix valables un mois.|Livraison après paiement.|Merci de vérifier ces écritures.",
        "Numéro|Date|Client|Votre référence",
        "Désignation|Quantité|Montant|Total",
        "Papier blanc|Lampe de bureau|Rallonge|Gants|Peinture murale|Carrelage|Pose|Transport|Charnière",
        "SARL|Équipements|Distribution SA|Transports",
        "rue {}|avenue {}|quai {}",
        "PAYÉ|REÇU LE|COPIE|COMPTABILISÉ",
        "Merci de votre confiance.|Les biens restent notre propriété.|Nos conditions s'appliquent.",
    ),
    "es": _language(
        "Factura|Nota de crédito|Recordatorio de pago|Presupuesto|Factura proforma|Extracto de cuenta",
        "Pago a treinta días.|Le devolveremos este importe.|Nuestra factura sigue pendiente."
        "|Precios válidos un mes.|Enviaremos tras el pago.|Revise estos movimientos.",
        "Número|Fecha|Cliente|Su pedido",
        "Concepto|Cantidad|Importe|Total",
        "Papel blanco|Lámpara|Alargador|Guantes|Pintura|Baldosas|Mano de obra|Portes|Bisagra",
        "Suministros SL|Talleres|Comercial SA|Transportes",
        "Calle {}|Avenida {}|Plaza {}",
        "PAGADO|RECIBIDO|COPIA|CONTABILIZADO",
        "Gracias por su confianza.|La mercancía es nuestra hasta su pago.|Rigen nuestras condiciones.",
    ),
    "it": _language(
        "Fattura|Nota di credito|Sollecito|Preventivo|Fattura proforma|Estratto conto",
        "Pagamento a trenta giorni.|Vi rimborseremo questa somma.|La nostra fattura risulta scaduta."
        "|Prezzi validi per un mese.|Spediremo dopo il pagamento.|Vogliate controllare le voci.",
        "Numero|Data|Cliente|Vostro ordine",
        "Descrizione|Quantità|Importo|Totale",
        "Carta bianca|Lampada|Prolunga|Guanti|Vernice|Piastrelle|Manodopera|Trasporto|Cerniera",
        "Forniture Srl|Officine|Commerciale SpA|Spedizioni",
        "Via {}|Corso {}|Piazza {}",
        "PAGATO|RICEVUTO|COPIA|REGISTRATO",
        "Grazie per la fiducia.|La merce resta di nostra proprietà.|Valgono le nostre condizioni.",
    ),
    "nl": _language(
        "Factuur|Creditnota|Herinnering|Offerte|Pro forma factuur|Rekeningoverzicht",
        "Graag betalen binnen dertig dagen.|Wij storten dit bedrag terug.|Onze factuur staat nog open."
        "|De prijzen gelden een maand.|Wij leveren na betaling.|Controleer deze posten.",
        "Nummer|Datum|Klant|Uw kenmerk",
        "Omschrijving|Aantal|Bedrag|Totaal",
        "Printpapier|Bureaulamp|Haspel|Handschoenen|Muurverf|Tegels|Arbeid|Verzending|Scharnier",
        "BV|Techniek|Groothandel|Transport",
        "{}straat|{}laan|{}kade",
        "BETAALD|ONTVANGEN|KOPIE|GEBOEKT",
        "Dank voor uw vertrouwen.|De goederen blijven ons eigendom.|Onze voorwaarden gelden.",
    ),
    "sv": _language(
        "Faktura|Kreditfaktura|Påminnelse|Offert|Proformafaktura|Kontoutdrag",
        "Betalas inom trettio dagar.|Vi betalar tillbaka beloppet.|Vår faktura har förfallit."
        "|Priserna gäller en månad.|Vi levererar efter betalning.|Kontrollera dessa poster.",
        "Nummer|Datum|Kund|Er referens",
        "Benämning|Antal|Belopp|Summa",
        "Kopieringspapper|Bordslampa|Kabelvinda|Handskar|Väggfärg|Kakel|Arbete|Frakt|Gångjärn",
        "AB|Verkstad|Handelsbolag|Åkeri",
        "{}gatan|{}vägen|{}torget",
        "BETALD|ANKOM|KOPIA|BOKFÖRD",
        "Tack för ert förtroende.|Varorna förblir vår egendom.|Våra villkor gäller.",
    ),
    "id": _language(
        "Tagihan|Nota retur|Surat peringatan|Penawaran|Tagihan sementara|Rekening koran",
        "Harap dibayar dalam sebulan.|Jumlah ini akan dikembalikan.|Tagihan kami belum dibayar."
        "|Harga berlaku satu bulan.|Barang dikirim setelah dibayar.|Mohon periksa daftar ini.",
        "Nomor|Tanggal|Pelanggan|Pesanan",
        "Keterangan|Jumlah|Harga|Total",
        "Kertas putih|Lampu meja|Kabel gulung|Sarung tangan|Cat tembok|Ubin|Upah kerja|Ongkos kirim|Engsel",
        "Sentosa|Teknik|Niaga|Logistik",
        "Jalan {}|Gang {}|Komplek {}",
        "LUNAS|DITERIMA|SALINAN|DICATAT",
        "Terima kasih atas kepercayaan Anda.|Barang tetap milik kami.|Syarat kami berlaku.",
    ),
    "sw": _language(
        "Ankara|Hati ya mkopo|Kikumbusho|Makadirio|Ankara kifani|Taarifa ya akaunti",
        "Tafadhali lipa ndani ya mwezi.|Tutakurudishia kiasi hiki.|Ankara yetu haijalipwa."
        "|Bei hizi ni za mwezi mmoja.|Bidhaa zitafuata baada ya malipo.|Tafadhali kagua orodha hii.",
        "Namba|Tarehe|Mteja|Agizo lako",
        "Maelezo|Idadi|Kiasi|Jumla",
        "Karatasi|Taa ya meza|Waya|Glavu|Rangi ya ukuta|Vigae|Kazi|Usafiri|Bawaba",
        "Biashara|Ufundi|Kampuni|Usafirishaji",
        "Barabara ya {}|Mtaa wa {}|Njia ya {}",
        "IMELIPWA|IMEPOKELEWA|NAKALA|IMEANDIKWA",
        "Asante kwa kutuamini.|Bidhaa ni mali yetu hadi zilipwe.|Masharti yetu yanatumika.",
    ),
}
