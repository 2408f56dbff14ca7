#!/usr/bin/env python3
"""Checks that real publishing tools accept what spellodds writes.

Usage: .ci/consumers.py SPELLODDS_BINARY

Typst and a CommonMark renderer (`pip install typst markdown-it-py`) and Chromium are required.
pdflatex, pdftotext and LibreOffice are used when they are on PATH.
"""

import csv
import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typst
from markdown_it import MarkdownIt

NAMES = [
    "=SUM(A1)",
    "<b>Ia!</b>",
    "50% | #1_{x}",
    "Ægir’s Call",
    "[Ward] of *stars*",
    '*Star* -- "so" \\ ~^$&',
    "{{Þór}} × Ω ≥ 火",
]

PLAIN_SPELL_COUNT = 120

COMMENT_DELIMITERS = {"md": ("<!-- ", " -->"), "html": ("<!-- ", " -->"), "typ": ("/* ", " */"), "tex": ("% ", "\n")}

LATEX_PREAMBLE = r"""\documentclass{article}
\usepackage{booktabs,longtable}
"""

# The template is not in TeX Live. This mocks its page geometry and the interface of its table environment.
DND_PREAMBLE = r"""\documentclass[twocolumn]{article}
\usepackage[margin=0.75in,columnsep=0.33in]{geometry}
\usepackage{tabularx,keyval}
\newcolumntype{Y}{>{\centering\arraybackslash}X}
\makeatletter\define@key{dnd}{header}{\noindent\textbf{#1}\par}\makeatother
\newenvironment{DndTable}[2][]
  {\par\medskip\setkeys{dnd}{#1}\sffamily\small\noindent\tabularx{\linewidth}{#2}}{\endtabularx\par\medskip}
"""

# Reports measurements from the browser through the document's title.
PROBE_SCRIPT = """<script>addEventListener("load", () => {
  const root = document.documentElement;
  const ids = [...document.querySelectorAll("[id]")].map(element => element.id);
  document.title = JSON.stringify({
    resources: performance.getEntriesByType("resource").map(entry => entry.name),
    overflow: root.scrollWidth - root.clientWidth,
    duplicateIdCount: ids.length - new Set(ids).size,
    cells: [...document.querySelectorAll("td, th")].map(cell => cell.textContent),
  });
});</script>"""


class ValidationError(Exception):
    """A tool rejected the output, or parsed it incorrectly."""


@dataclass(frozen=True)
class Sample:
    """One command's output, and the names that it must preserve."""

    path: Path
    names: Sequence[str] = ()


def require(condition: object, message: str) -> None:
    if not condition:
        raise ValidationError(message)


def require_names(sample: Sample, cells: Sequence[str]) -> None:
    missing_names = [name for name in sample.names if not any(name in cell for cell in cells)]
    require(not missing_names, f"these names were not preserved as text: {missing_names}")


def run_command(command: Sequence[str | Path], directory: Path) -> subprocess.CompletedProcess[bytes]:
    result = subprocess.run(
        command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, check=False
    )
    output = (result.stdout[-1500:] + result.stderr[-1500:]).decode(errors="replace")
    require(result.returncode == 0, f"{Path(command[0]).name} exited with {result.returncode}:\n{output}")
    return result


def check_typst(sample: Sample) -> None:
    pdf, warnings = typst.compile_with_warnings(str(sample.path))
    require(not warnings, f"Typst warned: {[warning.message for warning in warnings]}")
    sample.path.with_suffix(".pdf").write_bytes(pdf)
    tables = json.loads(typst.query(str(sample.path), "table", field="children"))
    require(tables, "Typst found no table")
    require_names(sample, [cell.get("body", {}).get("text", "") for table in tables for cell in table])


def compile_latex(document: Path) -> None:
    # A longtable computes its final widths on the second pass.
    for _ in range(2):
        run_command(
            ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", document.name],
            document.parent,
        )
    log = document.with_suffix(".log").read_text(errors="replace")
    warnings = re.findall(
        r"^(?:Overfull \\[hv]box|Missing character|LaTeX Warning: Float too large).*", log, re.MULTILINE
    )
    require(not warnings, "\n".join(warnings))


def check_latex(sample: Sample) -> None:
    preamble = DND_PREAMBLE if sample.path.suffix == ".latex-dnd" else LATEX_PREAMBLE
    document = sample.path.with_name("page.tex")
    fragment = sample.path.read_text(encoding="utf-8")
    document.write_text(f"{preamble}\\begin{{document}}\n{fragment}\\end{{document}}\n", encoding="utf-8")
    compile_latex(document)
    columns = re.findall(r"^\\begin\{DndTable\}(?:\[.*\])?\{(.*)\}$", fragment, re.MULTILINE)
    invalid_specs = [spec for spec in columns if not re.fullmatch(r"[lr]*[XY][lrXY]*", spec)]
    require(
        not invalid_specs, f"the template needs plain letters for columns, with an X or a Y among them: {invalid_specs}"
    )


def check_workbook(sample: Sample) -> None:
    directory = sample.path.parent
    # Every sheet, in UTF-8, with its cells as they are shown.
    export_filter = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    run_command(
        ["soffice", profile, "--headless", "--convert-to", export_filter, "--outdir", "exported", sample.path],
        directory,
    )
    cells: list[str] = []
    for sheet in (directory / "exported").glob("*.csv"):
        with sheet.open(encoding="utf-8", newline="") as lines:
            cells += [cell for row in csv.reader(lines) for cell in row]
    require(any(re.fullmatch(r"[<>]?[\d.]+%", cell) for cell in cells), "LibreOffice shows no percentage")
    require(not any(re.match(r"#(NAME|REF|VALUE|FMT)|Err:", cell) for cell in cells), "LibreOffice shows an error")
    require_names(sample, cells)


def check_html(sample: Sample) -> None:
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    require(chromium, "Chromium is not on PATH")
    source = sample.path.read_text(encoding="utf-8")
    # Users' text has its `<` escaped, so these can match only real tags.
    external_references = re.findall(
        r"""<[a-z]+\b[^<>]*\s(?:src|href)="(?!data:|#)[^"]*|<style>[^<]*(?:@import|url\()""", source
    )
    require(not external_references, f"the page references external resources: {external_references}")
    instrumented_page = sample.path.with_name("instrumented.html")
    instrumented_page.write_text(source.replace("</body>", f"{PROBE_SCRIPT}</body>"), encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    if os.geteuid() == 0:
        flags += " --no-sandbox"
    for width in (500, 1280):
        profile = tempfile.mkdtemp(dir=instrumented_page.parent)
        window = [f"--user-data-dir={profile}", f"--window-size={width},900"]
        result = run_command(
            [str(chromium), *flags.split(), *window, instrumented_page.as_uri()], instrumented_page.parent
        )
        console = [line for line in result.stderr.decode(errors="replace").splitlines() if ":CONSOLE" in line]
        require(not console, "\n".join(console))
        title = re.search(r"<title>(\{.*?\})</title>", result.stdout.decode())
        if title is None:
            raise ValidationError("the page did not finish loading")
        measurements = json.loads(html.unescape(title[1]))
        require(not measurements["resources"], f"the page fetched {measurements['resources']}")
        require(
            measurements["overflow"] <= 0, f"the page is {measurements['overflow']} px wider than a {width} px window"
        )
        require(not measurements["duplicateIdCount"], "the page has a duplicate id")
        require(measurements["cells"], "the page has no table")
        require_names(sample, measurements["cells"])


def write_inputs(directory: Path) -> dict[str, list[str | Path]]:
    """Returns each command's arguments. The book is long and full of markup, and the sweep is wide."""
    base = directory / "base.toml"
    caster = directory / "caster.toml"
    sheet = directory / "sheet.csv"
    base.write_text('system = "formula"\n[spell]\nlevel = 1\ndc = 13\n')
    caster.write_text('[caster]\nname = "Adept"\nint = 16\n')
    with sheet.open("w", encoding="utf-8", newline="") as file:
        names = [*NAMES, "The Long Name " * 9] + [f"Spell {number}" for number in range(PLAIN_SPELL_COUNT)]
        rows = [(name, 1 + index % 3, 10 + index % 20) for index, name in enumerate(names)]
        csv.writer(file).writerows([("name", "level", "dc"), *rows])
    return {
        "run": [base],
        "compare": ["--trials", "20000"],
        "sweep": [base, "--vary", "spell.dc=10..35", "--vary", "caster.bonus=0..14"],
        "book": [sheet, "--base", base, "--caster", caster],
    }


def generate_sample(
    binary: Path, command: str, arguments: Sequence[str | Path], output_format: str, directory: Path
) -> Sample:
    directory.mkdir()
    output_args = ["--out", str(directory)] if output_format == "xlsx" or command == "compare" else []
    result = run_command([binary, command, *arguments, "--format", output_format, *output_args], directory)
    path = directory / (
        "report.html" if (command, output_format) == ("compare", "html") else f"{command}.{output_format}"
    )
    if not (output_args and output_format in ("xlsx", "html")):
        path.write_bytes(result.stdout)
    require(path.exists(), f"{path.name} was not written")
    return Sample(path, NAMES if command == "book" else ())


def write_chapter(directory: Path, extension: str) -> Path:
    """Writes a document with an inline figure of each kind, a long table and a chart, in empty regions."""
    start, end = COMMENT_DELIMITERS[extension]

    def format_region(command: str) -> str:
        return f"{start}spellodds {command}{end}{start}/spellodds{end}"

    space = "{} " if extension == "tex" else " "
    chance = format_region("run ../base.toml --set rules.naturals=false --set spell.dc=20 --measure success")
    dc = format_region("tune ../base.toml --set rules.naturals=false --vary spell.dc --target success=50%")
    table = format_region("book ../sheet.csv --base ../base.toml --caster ../caster.toml")
    chart = format_region("sweep ../base.toml --vary spell.dc=10..20 --measure success --chart sweep")
    body = f"It works {chance}{space}of the time, and DC {dc}{space}is even.\n\n{table}\n\n{chart}\n\nThe end.\n"
    if extension == "tex":
        body = f"{LATEX_PREAMBLE}\\usepackage{{graphicx}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    path = directory / f"chapter.{extension}"
    path.write_text(body, encoding="utf-8")
    return path


def extract_html_text(source: str) -> str:
    require("<img " in source, "the chart is not linked")
    blocks = re.sub(r"</(?:p|td)>", " ¶ ", re.sub(r"<!--.*?-->", "", source, flags=re.DOTALL))
    return html.unescape(re.sub(r"<[^>]*>", "", blocks))


def extract_pdf_text(path: Path) -> str:
    return run_command(["pdftotext", "-layout", path.with_suffix(".pdf"), "-"], path.parent).stdout.decode()


def render_markdown(path: Path) -> str:
    return extract_html_text(MarkdownIt("commonmark").enable("table").render(path.read_text(encoding="utf-8")))


def render_html(path: Path) -> str:
    return extract_html_text(path.read_text(encoding="utf-8"))


def render_typst(path: Path) -> str:
    check_typst(Sample(path, NAMES))
    return extract_pdf_text(path)


def render_latex(path: Path) -> str:
    compile_latex(path)
    return extract_pdf_text(path)


def check_chapter(binary: Path, extension: str, render: Callable[[Path], str], directory: Path) -> None:
    directory.mkdir()
    path = write_chapter(directory, extension)
    run_command([binary, "build", path], directory)
    text = " ".join(render(path).split())
    require("spellodds" not in text, "a marker shows")
    require("It works <1% of the time, and DC 11 is even." in text, f"the sentence is not whole: {text[:80]!r}")
    missing_numbers = [number for number in range(PLAIN_SPELL_COUNT) if f"Spell {number} " not in text]
    require(not missing_numbers, f"these rows are hidden: {missing_numbers}")
    require("The end." in text, "the text after the regions is hidden")


# Each type of document, its renderer, and the programs without which it is skipped.
CHAPTER_RENDERERS: list[tuple[str, Callable[[Path], str], list[str]]] = [
    ("md", render_markdown, []),
    ("html", render_html, []),
    ("typ", render_typst, ["pdftotext"]),
    ("tex", render_latex, ["pdflatex", "pdftotext"]),
]

# Each format, its check, and the program without which the check is skipped.
CHECKS: list[tuple[str, Callable[[Sample], None], str | None]] = [
    ("typst", check_typst, None),
    ("html", check_html, None),
    ("latex", check_latex, "pdflatex"),
    ("latex-dnd", check_latex, "pdflatex"),
    ("xlsx", check_workbook, "soffice"),
]


def report_check(name: str, check: Callable[[], None]) -> bool:
    """Runs `check`, prints its outcome, and returns whether it passed."""
    try:
        check()
    except (ValidationError, typst.TypstError, subprocess.TimeoutExpired) as error:
        print(f"FAILED  {name}: {error}", flush=True)
        return False
    print(f"ok      {name}", flush=True)
    return True


def check_command(
    binary: Path,
    command: str,
    arguments: Sequence[str | Path],
    output_format: str,
    check: Callable[[Sample], None],
    directory: Path,
) -> None:
    check(generate_sample(binary, command, arguments, output_format, directory))


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    binary = Path(shutil.which(sys.argv[1]) or sys.argv[1]).resolve()
    failure_count = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        commands = write_inputs(Path(temporary_directory))
        for output_format, check, program in CHECKS:
            if program and not shutil.which(program):
                print(f"skipped {output_format}: {program} is not on PATH")
                continue
            for command, arguments in commands.items():
                directory = Path(temporary_directory, f"{command}-{output_format}")
                run_check = partial(check_command, binary, command, arguments, output_format, check, directory)
                failure_count += not report_check(f"{output_format} {command}", run_check)
        for extension, render, programs in CHAPTER_RENDERERS:
            if not all(map(shutil.which, programs)):
                print(f"skipped build .{extension}: it needs {' and '.join(programs)} on PATH")
                continue
            run_check = partial(check_chapter, binary, extension, render, Path(temporary_directory, extension))
            failure_count += not report_check(f"build .{extension}", run_check)
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
