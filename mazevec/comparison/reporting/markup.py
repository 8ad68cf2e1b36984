"""A table as text, Markdown or LaTeX. Special characters in names are escaped."""

import re
from collections.abc import Callable, Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from mazevec.comparison.reporting.optimality import SUBOPTIMAL
from mazevec.comparison.reporting.standing import FAILED
from mazevec.comparison.reporting.table import Name, Section, Table
from mazevec.results.table import printable

_UNLIMITED_WIDTH = 100_000  # a width, in characters, that no table reaches
_PAGE_LINES = 40  # a LaTeX table with more lines than this may break across pages

# Each entry is a character, followed by the name of its LaTeX command.
_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu "
    "µmu νnu ξxi πpi ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta "
    "ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
_MATHS = f"{_GREEK} ×times ≤leq ≥geq ∞infty √surd"
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"\\texttt{{\\char{ord(sign)}}}" for sign in '"`'},
        **{entry[0]: f"$\\{entry[1:]}$" for entry in _MATHS.split()},
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
        "§": r"\textsuperscript{\S}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def on_one_line(text: str) -> str:
    """Replace line ends, control codes and bytes that are not text with backslash escapes."""
    return re.sub(r"[\0-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], printable(text))


def _mark(table: Table, sign: str) -> Table:
    """Mark the names of compiled, suboptimal and failed strategies, and explain the first."""

    def mark(cell: str) -> str:
        if not isinstance(cell, Name):
            return cell
        name = cell + (sign if cell.compiled else "") + (SUBOPTIMAL if cell.suboptimal else "")
        return f"{name} {FAILED}" if cell.failed else name

    lines = [table.header, *(line for section in table.sections for line in section.lines)]
    has_compiled = any(isinstance(cell, Name) and cell.compiled for line in lines for cell in line)
    sections = [
        Section(title, [list(map(mark, line)) for line in own]) for title, own in table.sections
    ]
    marked = table._replace(header=list(map(mark, table.header)), sections=sections)
    if not has_compiled:
        return marked
    return marked._replace(caption=[*table.caption, f"{sign} ran compiled."])


def as_text(table: Table) -> str:
    """Return a table for each section. Columns that do not fit the terminal continue below."""
    table = _mark(table, "*")
    console = Console()
    width = console.width if console.is_terminal else _UNLIMITED_WIDTH
    console.width = _UNLIMITED_WIDTH  # so that nothing is ever cut
    with console.capture() as drawn:  # Rich would treat a closed pipe as a failure
        for section in table.sections:
            lines = [list(map(on_one_line, line)) for line in (table.header, *section.lines)]
            console.print(Text(on_one_line(section.title), "italic"))
            for columns in _fit_columns(lines, width):
                out = RichTable(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
                for at in columns:
                    is_text = at < table.text_columns
                    out.add_column(Text(lines[0][at]), justify="left" if is_text else "right")
                for line in lines[1:]:
                    out.add_row(*(Text(line[at]) for at in columns))
                console.print(out)
    lines_out = [*drawn.get().splitlines(), *map(on_one_line, table.caption)]
    return "".join(f"{line.rstrip()}\n" for line in lines_out)


def _fit_columns(lines: list[list[str]], width: int) -> list[list[int]]:
    """Return runs of columns that fit a width. Each begins with the column of names."""
    widths = [max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)]
    runs = [[0, 1]]
    for at in range(2, len(widths)):
        if sum(widths[column] for column in runs[-1]) + widths[at] > width:
            runs.append([0])
        runs[-1].append(at)
    return runs


def _escape_markdown(text: str) -> str:
    signs = r"[\\`*_<>|&~$#@]|\](?=[(\[:])|:(?=//)|(?<=www)\."  # the last three would make links
    return re.sub(signs, r"\\\g<0>", on_one_line(text))


def as_markdown(table: Table) -> str:
    """Return one table, in which each section begins with a line for its title."""

    def join(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    table = _mark(table, "†")
    rules = ["---"] * table.text_columns + ["--:"] * (len(table.header) - table.text_columns)
    lines = [join(map(_escape_markdown, table.header)), join(rules)]
    for section in table.sections:
        title = f"**{_escape_markdown(section.title.strip())}**"
        lines.append(join([title, *[""] * (len(table.header) - 1)]))
        lines += [join(map(_escape_markdown, line)) for line in section.lines]
    return "\n".join([*lines, "", _escape_markdown(" ".join(table.caption)), ""])


def _escape_latex(text: str) -> str:
    """Escape text. `{}` separates what TeX would join: two dashes, or a line end and a bracket."""
    return re.sub(r"^(?=\s*[\[*])|(?<=([-',]))(?=\1)", "{}", on_one_line(text).translate(_LATEX))


def as_latex(table: Table) -> str:
    """Return a float that shrinks to the line's width if it must, or else a `longtable`."""

    def join(cells: Iterable[str]) -> str:
        return " & ".join(map(_escape_latex, cells)) + r" \\"

    table = _mark(table, "†")
    count = len(table.header)
    head = [r"\toprule", join(table.header)]
    body = []
    columns = f"{{@{{}}{'l' * table.text_columns}{'r' * (count - table.text_columns)}@{{}}}}"
    for section in table.sections:
        title = rf"\multicolumn{{{count}}}{{@{{}}l}}{{\emph{{{_escape_latex(section.title)}}}}} \\"
        body += [r"\midrule", title, *map(join, section.lines)]
    body.append(r"\bottomrule")
    sentences = _escape_latex(" ".join(table.caption))
    caption = rf"\caption{{{sentences}}}".replace("dagger$ ", "dagger$~")  # no line break after †
    if len(body) > _PAGE_LINES:
        lines = [
            r"% needs \usepackage{booktabs,longtable}",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{2pt}",
            rf"\begin{{longtable}}{columns}",
            *(rf"{caption} \\", *head, r"\endfirsthead", *head, r"\midrule", r"\endhead", *body),
            r"\end{longtable}",
            r"\endgroup",
        ]
    else:
        lines = [
            r"% needs \usepackage{booktabs,graphicx}",
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            caption,
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{columns}", *head, *body, r"\end{tabular}}"),
            r"\end{table*}",
        ]
    return "\n".join([*lines, ""])


MARKUPS: dict[str, Callable[[Table], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "latex": as_latex,
}
