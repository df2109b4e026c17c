"""Making files, and reading them as `tagwell import` would but without a store."""

import io
import zipfile
from typing import NamedTuple

from tagwell import Draft, Problem, read_files


class Read(NamedTuple):
    drafts: list
    refusals: list
    warnings: list

    @property
    def contents(self):
        return [draft.content for draft in self.drafts]


def read_path(paths, **options):
    items = list(read_files(paths, **options))
    problems = [item for item in items if isinstance(item, Problem)]
    assert not [problem for problem in problems if "its importer failed" in problem.cause]
    return Read(
        [item for item in items if isinstance(item, Draft)],
        [str(problem) for problem in problems if problem.refused],
        [str(problem) for problem in problems if not problem.refused],
    )


def read(name, data, **options):
    return read_path(
        io.BytesIO(data if isinstance(data, bytes) else data.encode()), name=name, **options
    )


def write_all(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(*paragraphs, markup="", members=None):
    """A Word document of (style, text) pairs, and then `markup`."""
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}{markup}</w:body></w:document>'
    return zipped({"word/document.xml": document, **(members or {})})


def pdf(*pages, annotations="", letters=None):
    """A PDF with a line of text on each page, or with a picture for None.

    `letters` maps characters of the text to what their glyphs stand for.
    """
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] >>",
        "<< /CreationDate (D:20260304153000+01'00') >>",
    ]
    face = f"/Subtype /Type1 /BaseFont /Helvetica /ToUnicode {4 + 2 * len(pages)} 0 R"
    font = f"/Resources << /Font << /F << /Type /Font {face} >> >> >> /Annots [{annotations}]"
    for text in pages:
        picture = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        drawing = picture if text is None else f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {font} /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]
    pairs = (f"<{ord(k):x}> <{v.encode('utf-16-be').hex()}>" for k, v in (letters or {}).items())
    codes = f"{len(letters or {})} beginbfchar {' '.join(pairs)} endbfchar"
    objects.append(f"<< /Length {len(codes)} >>\nstream\n{codes}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R >>"
    return f"{file}{table}{trailer}\nstartxref\n{len(file)}\n%%EOF\n".encode()
