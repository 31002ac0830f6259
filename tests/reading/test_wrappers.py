"""A file is never judged by a wrapper or a stand-in for its content, and junk around a PDF is ignored."""

import gzip
import io
import tarfile
import zipfile
from email.message import EmailMessage

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from docsort.demo import draw_pdf
from docsort.errors import DocumentError
from docsort.reading.document import open_document
from docsort.reading.excerpts import open_pages, write_pages
from docsort.reading.pdf_ends import refuse_several

BILL, FORM = draw_pdf("hotel-bill", 1), draw_pdf("form-en", 1)
HTML = b"<p>Thank you for your download.</p>\n"


def shown(data):
    with open_document(io.BytesIO(data), None) as document:
        return [hash(page.raster.reduced(1)[0].tobytes()) for page in document]


def edited(edit=lambda pdf: None, **options):
    with pikepdf.open(io.BytesIO(BILL)) as pdf:
        edit(pdf)
        pdf.save(file := io.BytesIO(), **options)
    return file.getvalue()


def packed(edit=lambda pdf: None):
    return edited(edit, object_stream_mode=pikepdf.ObjectStreamMode.generate)


def zipped(compression):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        archive.writestr("bill.pdf", BILL)
    return file.getvalue()


def tarred(name):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(BILL)
        archive.addfile(member, io.BytesIO(BILL))
    return file.getvalue()


def emailed():
    message = EmailMessage()
    message["X-Mailer"], message["From"] = "A scanner " * 12, "scanner@example.com"
    message.add_attachment(BILL, "application", "pdf")
    return message.as_bytes()


def xfa(render, flag=False, fields=0):
    def edit(pdf):
        settings = pdf.make_stream(b"<config><dynamicRender\n>%s</dynamicRender\n></config>" % render)
        listed = [pdf.make_indirect(Dictionary(FT=Name.Tx, T=str(number))) for number in range(fields)]
        pdf.Root.AcroForm = Dictionary(Fields=listed, XFA=["config", settings])
        pdf.Root.NeedsRendering = flag

    return edit


def attach(pdf):
    pdf.attachments["one.pdf"], pdf.attachments["two.pdf"] = FORM, FORM + b"\n"


def portfolio(pdf):
    attach(pdf)
    pdf.Root.Collection = Dictionary(Type=Name.Collection)


REFUSED = {
    "stored ZIP": (lambda: zipped(zipfile.ZIP_STORED), "ZIP archive.*Unpack"),
    "deflated ZIP": (lambda: zipped(zipfile.ZIP_DEFLATED), "ZIP archive.*Unpack"),
    "tar": (lambda: tarred("bill.pdf"), "tar archive.*Unpack"),
    "tar that starts like a BMP": (lambda: tarred("BMW.pdf"), "tar archive.*Unpack"),
    "stored gzip": (lambda: gzip.compress(BILL, 0), "compressed file.*Unpack"),
    "email": (emailed, "an email.*attachments"),
    "binary email": (lambda: b"Subject: Bill\r\nContent-Type: application/pdf\r\n\r\n" + BILL, "an email"),
    "unknown wrapper of two": (lambda: b"PACK" + BILL + b"next member" + FORM, "several PDFs"),
    "two PDFs joined": (lambda: BILL + FORM, "several PDFs"),
    "one PDF twice": (lambda: BILL + BILL, "several PDFs"),
    "linearised PDFs joined": (lambda: edited(linearize=True) + edited(linearize=True), "several PDFs"),
    "linearised PDFs on lines of their own": (lambda: (edited(linearize=True) + b"\r\n") * 3, "several PDFs"),
    "dynamic XFA": (lambda: packed(xfa(b"", flag=True)), "dynamic XFA form.*print it"),
    "dynamic XFA with no flag": (lambda: packed(xfa(b"required")), "dynamic XFA form.*print it"),
    "portfolio": (lambda: packed(portfolio), "portfolio.*Save the files"),
    "cut off before junk": (lambda: BILL[:-400] + HTML * 200, "cut off"),
    "cut off after its first end mark": (lambda: edited(attach, linearize=True)[:-2000], "cut off"),
    "cut off after an attachment": (lambda: edited(attach, compress_streams=False)[:-2000], "cut off"),
    "cut off in an update": (lambda: BILL + b"\n99 0 obj\n<</Length 9000>>stream\n" + bytes(8000), "cut off"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_refusal_names_cause_and_remedy(tmp_path, case):
    make, message = REFUSED[case]
    with pytest.raises(DocumentError, match=message):
        shown(make())
    (tmp_path / "batch").write_bytes(make())
    with pytest.raises(DocumentError, match=message), open_pages(tmp_path / "batch"):
        pass


READ = {
    "static XFA": lambda: packed(xfa(b"forbidden")),
    "XFA with fields on its pages": lambda: packed(xfa(b"required", fields=1)),
    "attachments": lambda: packed(attach),
    "stored attachments": lambda: edited(attach, compress_streams=False, linearize=True) + b"\n",
    "a server's headers first": lambda: b"HTTP/1.1 200 OK\r\nMIME-Version: 1.0\r\n\r\n" + BILL,
    "a byte order mark first": lambda: b"\xef\xbb\xbf" + BILL,
    **{
        f"{count} lines of HTML last": lambda count=count: BILL + HTML * count
        for count in (1, 50, 200, 50_000)
    },
    "packed, and HTML last": lambda: packed() + HTML * 200,
    "linearised, and HTML last": lambda: edited(linearize=True) + HTML * 200,
    "binary junk at both ends": lambda: bytes(128) + BILL + bytes(range(256)) * 40,
}


@pytest.mark.parametrize("case", READ)
def test_it_is_read_and_split_like_the_clean_file(tmp_path, case):
    assert shown(READ[case]()) == shown(BILL)
    (tmp_path / "batch").write_bytes(READ[case]())
    with open_pages(tmp_path / "batch") as pages:
        write_pages([(pages, 1)], tmp_path / "part")
    assert shown((tmp_path / "part").read_bytes()) == shown(BILL)[:1]


def test_attachments_in_a_repaired_pdf_are_not_taken_for_further_pdfs():
    assert shown(edited(attach, compress_streams=False).replace(b"xref", b"xxxx")) == shown(BILL)


@pytest.mark.parametrize("linearize", [False, True])
def test_an_ordinary_pdf_is_not_read_whole_in_search_of_a_second(linearize):
    class Counting(io.BytesIO):
        count = 0

        def read(self, size=-1):
            data = super().read(size)
            self.count += len(data)
            return data

    def pad(pdf):
        pdf.attachments["zeros"] = bytes(1_000_000)

    file = Counting(edited(pad, compress_streams=False, linearize=linearize))
    refuse_several(file, has_valid_table=True)
    assert file.count < 10_000
