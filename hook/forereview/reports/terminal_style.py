"""The properties of the user's terminal that affect a report: colour, width and the command to type."""

from typing import NamedTuple

from forereview.reports.escaping import escape_line

MIN_TEXT_WIDTH = 20
_SGR_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}


class TerminalStyle(NamedTuple):
    command: str = "forereview"
    """The command that runs forereview in the user's shell."""
    use_colour: bool = False
    width: int = 100

    def apply_style(self, text: str, *style_names: str) -> str:
        if not self.use_colour:
            return text
        codes = ";".join(_SGR_CODES[name] for name in style_names)
        return f"\x1b[{codes}m{text}\x1b[0m"

    def substitute_command(self, message: str) -> str:
        """Replace `forereview` with `self.command` at the start of each code span in `message`."""
        message = message.replace("`forereview ", f"`{self.command} ")
        return message.replace("`forereview`", f"`{self.command}`")

    def wrap_paragraph(self, text: str, label: str = "") -> list[str]:
        """Return `label` and `text` as escaped, indented lines that fit the terminal's width."""
        # Imported late, because a clean review prints no paragraph.
        from textwrap import wrap

        paragraph = escape_line(" ".join(f"{label} {text}".split()))
        width = max(self.width - 2, MIN_TEXT_WIDTH)
        lines = wrap(paragraph, width, break_long_words=False, break_on_hyphens=False)
        # Wrapping can move `::` to the start of a line, so each line is escaped again.
        return [f"  {escape_line(line)}" for line in lines]
