#!/usr/bin/env python3
"""Builds programs that are no part of the package, unchanged: the examples of 0.1.0, and each step of the tutorial.

With `bevy` it builds 0.1.0's Bevy example instead. It calls rustc itself, so that it can use the libraries that the tests have built.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def flags_for(libraries, *cargo_arguments):
    """What rustc needs in order to find `libraries`, as that build of cargo's has them."""
    lines = run("cargo", "build", "--quiet", "--locked", "--message-format=json", *cargo_arguments, cwd=ROOT)
    built = [it for it in map(json.loads, lines.splitlines()) if it["reason"] == "compiler-artifact"]
    flags = ["--edition=2024", "--cap-lints=allow"]
    for name in libraries:
        # A build script's copy of a library has fewer features.
        copies = [it for it in built if it["target"]["name"] == name and "lib" in it["target"]["kind"]]
        path = Path(max(copies, key=lambda it: len(it["features"]))["filenames"][0])
        flags += ["--extern", f"{name}={path}", "-L", f"dependency={path.parent}"]
    return flags


def check_old_examples(folder, flags):
    examples = folder / "examples"
    for source in [*examples.glob("*.rs"), examples / "castle/main.rs", examples / "village/main.rs"]:
        name = source.parent.name if source.stem == "main" else source.stem
        run("env", f"CARGO_MANIFEST_DIR={folder}", "rustc", *flags, "--crate-name", name, source, "-o", folder / name, cwd=folder)
        if source.stem != "main":
            run(folder / name, cwd=folder)

    def last_line(*command):
        return run(*command, cwd=folder).splitlines()[-1]

    last_line("./castle", "--frames", "300", "--save", "castle.save")
    assert last_line("./castle", "--frames", "300", "--load", "castle.save") == last_line("./castle", "--frames", "600")
    last_line("./village", "15", "--save", "village.save")
    assert last_line("./village", "9", "--load", "village.save") == last_line("./village", "24")


def check_old_bevy_example(folder, flags):
    source, name = folder / "examples/bevy/src", "npc_mind_bevy_example"
    # Bevy's derives read the manifest.
    environment = ["env", f"CARGO_MANIFEST_DIR={source.parent}"]
    run(*environment, "rustc", *flags, "--crate-type=lib", "--crate-name", name, source / "lib.rs", cwd=folder)
    run("rustc", *flags, "--extern", f"{name}=lib{name}.rlib", source / "main.rs", cwd=folder)
    assert run(folder / "main").count("is at") == 4


def check_tutorial(folder, flags):
    """Writes each file as the reader would, and compares what the game prints with the text that follows."""
    (folder / "src").mkdir()
    for language, text in re.findall(r"^```(rust|text)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S):
        if language == "text":
            printed = run(folder / "main", cwd=folder)
            assert printed == text, f"the tutorial's game prints:\n{printed}"
            continue
        path = text.splitlines()[0].removeprefix("// ")
        (folder / path).write_text(text)
        if path == "src/main.rs":
            run("rustc", *flags, path, cwd=folder)


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    with tarfile.open(ROOT / "fixtures/released/examples-0.1.0.tar.gz") as archive:
        archive.extractall(folder)
    if sys.argv[1:] == ["bevy"]:
        libraries = ["bevy_app", "bevy_ecs", "npc_mind", "serde"]
        check_old_bevy_example(folder, flags_for(libraries, "--tests", "--manifest-path", "crates/bevy/Cargo.toml"))
    else:
        libraries = ["hecs", "lexopt", "log", "npc_mind", "pathfinding", "ratatui", "rayon", "serde", "serde_json", "tempfile"]
        flags = flags_for(libraries, "--example", "embed")
        check_tutorial(folder, flags)
        check_old_examples(folder, flags)
