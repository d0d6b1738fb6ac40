"""manual.py [EMULATOR...] BINARY prints the man page, with the commands and flags of its help."""

import re
import subprocess
import sys
from pathlib import Path


def answer(binary: list[str], *arguments: str) -> str:
    return subprocess.run([*binary, *arguments], check=True, stdout=subprocess.PIPE,
                          encoding="utf-8").stdout


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def entries(help_text: str, heading: str) -> list[tuple[str, str]]:
    """The terms and their meanings in the lists whose heading matches."""
    found = []
    for block in re.findall(rf"^(?:{heading}):\n((?: .*\n)+)", help_text, re.MULTILINE):
        for entry in re.split(r"\n(?=  \S)", block):
            term, meaning = re.split(r"\s{2,}|\n|$", entry.strip(), maxsplit=1)
            found.append((term, " ".join(meaning.split())))
    return found


def definitions(terms: list[tuple[str, str]]) -> str:
    return "".join(f".TP\n\\fB{roff(term)}\\fR\n{roff(meaning)}\n" for term, meaning in terms)


def main(binary: list[str]) -> None:
    overview = answer(binary, "--help")
    text = ".SH OPTIONS\n" + definitions(entries(overview, "Options"))
    text += (".SH COLLECTORS\nTurn one on with \\fB\\-\\-collector.\\fINAME\\fR, and off with "
             "\\fB\\-\\-no\\-collector.\\fINAME\\fR.\n")
    text += definitions(entries(overview, r".*--no-collector\.NAME"))
    text += ".SH COMMANDS\nThe options above apply to these too.\n"
    for command, meaning in entries(overview, "Subcommands"):
        own = entries(answer(binary, command, "--help"), "Positionals|Options")
        text += f".SS {command}\n{roff(meaning)}\n"
        text += definitions([entry for entry in own if "--help" not in entry[0]])
    page = Path(__file__).with_name("manual.1.in").read_text(encoding="utf-8")
    version = answer(binary, "--version").split()[1]
    print(page.replace("@VERSION@", version).replace("@HELP@\n", text), end="")


if __name__ == "__main__":
    main(sys.argv[1:])
