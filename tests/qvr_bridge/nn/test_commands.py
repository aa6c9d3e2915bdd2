import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from qvr_bridge import list_to_term, load_checkpoint, parse_term, read_terms
from qvr_bridge.cli.main import main
from qvr_bridge.nn.base import arrays
from qvr_bridge.nn.decoder import sampling
from qvr_bridge.nn.training import codes as bulk
from qvr_bridge.nn.training.checkpoint import Checkpoint
from qvr_bridge.nn.training.trainer import Trainer
from tests.qvr_bridge.generators import CASES

MELODY = (CASES / "list_autoencoder.qvr").read_text()
TUNES = [
    list_to_term(notes, "Play", "Rest")
    for length in range(4)
    for notes in product(["do", "re", "mi", "fa", "sol"], repeat=length)
]
OPEN = MELODY.replace(', vocab=["do", "re", "mi", "fa", "sol"]', "")
SECOND_PAIR = """
encoder Bind : Melody [factory=role_binding, dim=256]
decoder Unbind : Melody [inverts=Bind]
    body |-> recursive
"""
TRAIN = "train m.qvr m.terms -o out"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.qvr").write_text(MELODY)
    Path("m.terms").write_text("".join(f"{term}\n" for term in TUNES))


def run(line, status=0, typed=None):
    result = CliRunner().invoke(main, line.split(), typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.slow
def test_train_encode_decode_and_sample():
    Path("m.qvr").write_text(OPEN)
    report = json.loads(run(f"{TRAIN} --steps 300 --batch-size 64 --json").stdout)
    assert (report["training_terms"], report["held_out_terms"]) == (141, 15)
    assert report["held_out_exact"] >= 0.9

    fresh = [sys.executable, "-c", "from qvr_bridge.cli.main import main; main()"]
    alike = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}  # torch rounds by it
    subprocess.run([*fresh, "encode", "out", "m.terms", "-o", "codes.npy"], check=True, env=alike)
    codes = load_checkpoint("out").encoders["Pack"](TUNES).detach().numpy()
    assert np.array_equal(np.load("codes.npy"), codes)
    Path("codes.txt").write_text(run("encode out m.terms").stdout)
    lines = Path("codes.txt").read_text().splitlines()
    assert np.array_equal(np.array(list(map(json.loads, lines)), np.float32), codes)

    run("decode out codes.npy -o back.terms")
    assert run("decode out codes.txt").stdout == Path("back.terms").read_text()
    run("encode out - -o codes.txt.gz", typed=Path("m.terms").read_text())
    piped = run("decode out -", typed="\r\n".join(lines))
    assert piped.stdout == run("decode out codes.txt.gz").stdout == Path("back.terms").read_text()
    same = [term == tune for (_, term), tune in zip(read_terms("back.terms"), TUNES, strict=True)]
    assert sum(same) >= 154
    assert run("sample out codes.npy -n 2").stdout.splitlines()[2:4] == [str(TUNES[1])] * 2
    assert (
        run("sample out --seed 1").stdout
        == run("sample out --seed 1").stdout
        != run("sample out").stdout
    )
    Path("new.terms").write_text('Play("la", Rest)')
    assert "1 word not seen" in run("encode out new.terms").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_an_interrupted_run_resumes_to_the_same_weights(monkeypatch, number):
    Path("m.qvr").write_text(MELODY.replace("Pack(term)", "dropout(Pack(term))"))
    run("train m.qvr m.terms -o whole --steps 12 --batch-size 32 --seed 3 --every 5")
    advance = Trainer.advance

    def interrupted(trainer):
        if trainer.step == 6:
            os.kill(os.getpid(), number)
        return advance(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "advance", interrupted)
        run(f"{TRAIN} --steps 12 --batch-size 32 --seed 3 --every 5", 128 + number)
    assert "at step 8 of 12" in run(f"{TRAIN} --resume --time-limit 1e-9").stderr
    assert "12 steps" in run(f"{TRAIN} --resume").stdout
    weights = [list(load_checkpoint(place).parameters()) for place in ("whole", "out")]
    assert all(map(torch.equal, *weights))
    assert Path("whole/log.jsonl").read_text() == Path("out/log.jsonl").read_text()
    assert "done already" in run(f"{TRAIN} --resume").stderr


def test_a_checkpoint_is_not_lost_by_accident():
    run(f"{TRAIN} --steps 1")
    before = Path("out/checkpoint.json").read_text()
    assert "--resume" in run(TRAIN, 2).stderr
    assert "--seed 0" in run(f"{TRAIN} --resume --seed 1", 2).stderr
    assert "overwrite an input" in run("encode out m.terms -o out/checkpoint.json", 2).stderr
    Path("m.terms").write_text("Rest\n")
    assert "m.terms has changed" in run(f"{TRAIN} --resume", 2).stderr
    assert Path("out/checkpoint.json").read_text() == before
    run(f"{TRAIN} --steps 1 --force")
    assert Path("out/checkpoint.json").read_text() != before


@pytest.mark.parametrize(
    ("option", "pair"),
    [
        ("", ("Pack", "Unpack")),
        ("--encoder Bind", ("Bind", "Unbind")),
        ("--decoder Unbind", ("Bind", "Unbind")),
        ("--decoder Unpack", ("Pack", "Unpack")),
    ],
)
def test_one_pair_of_several_is_trained_and_remembered(option, pair):
    Path("m.qvr").write_text(MELODY + SECOND_PAIR)
    report = json.loads(run(f"{TRAIN} --steps 1 --json {option}").stdout)
    assert (report["encoder"], report["decoder"]) == pair
    assert (report["loss"] < 0.1) == (pair[0] == "Bind")
    result = run("encode out m.terms")
    assert len(json.loads(result.stdout.splitlines()[0])) == (256 if pair[0] == "Bind" else 32)
    assert not result.stderr
    saved = load_checkpoint("out")
    assert (*saved.encoders, *saved.decoders) == pair
    other = "Pack" if pair[0] == "Bind" else "Bind"
    assert "not in this checkpoint" in run(f"encode out m.terms --encoder {other}", 2).stderr


@pytest.mark.parametrize(
    ("option", "rate"), [("", 0.001), ("--encoder Bind", 0.01), ("--learning-rate 0.5", 0.5)]
)
def test_wide_networks_get_a_lower_learning_rate(option, rate):
    Path("m.qvr").write_text(MELODY.replace("dim=32", "dim=200") + SECOND_PAIR)
    run(f"{TRAIN} --steps 1 {option}")
    assert Checkpoint.read("out").training["settings"]["learning_rate"] == rate


def test_results_do_not_depend_on_how_the_work_is_cut_up(monkeypatch):
    Path("m.qvr").write_text(MELODY + SECOND_PAIR)
    monkeypatch.setattr(bulk, "NODE_NUMBERS", 256 * 100)
    monkeypatch.setattr(sampling, "MAX_NODES", 100)
    monkeypatch.setattr(sampling, "WAITING_NUMBERS", 256 * 10)
    monkeypatch.setattr(arrays, "LOGITS_AT_ONCE", 15)
    monkeypatch.setattr(arrays, "FEWEST_ROWS", 1)
    run("encode m.qvr m.terms --encoder Bind -o codes.npy")
    assert run("decode m.qvr codes.npy --decoder Unbind").stdout == Path("m.terms").read_text()
    report = json.loads(run(f"{TRAIN} --encoder Bind --steps 1 --json").stdout)
    assert report["held_out_exact"] == 1


@pytest.mark.parametrize(
    "line", [TRAIN, "encode m.qvr m.terms", "decode m.qvr codes", "sample m.qvr"]
)
@pytest.mark.slow
def test_without_torch_there_is_help_and_the_extra_is_named(line):
    script = "import sys; sys.modules['torch'] = None; from qvr_bridge.cli.main import main; main()"
    for more, status, text in ((["--help"], 0, "Usage:"), ([], 2, "[neural]")):
        command = [sys.executable, "-c", script, *line.split(), *more]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status
        assert text in done.stdout + done.stderr


def test_damaged_matrices_of_codes_are_refused():
    np.save("whole.npy", np.ones((3, 32), np.float32))
    whole = Path("whole.npy").read_bytes()
    huge = whole.replace(b"(3, 32), }" + b" " * 12, b"(3000000000000, 32), }")
    for content in (b"", b"PK\x03\x04", whole[:-1], whole.replace(b"32)", b"32 "), huge):
        Path("bad.npy").write_bytes(content)
        assert "bad.npy: cannot read" in run("decode m.qvr bad.npy", 2).stderr


def test_the_reconstruction_loss_trains_alike_at_every_site():
    declarations, losses = MELODY[: MELODY.index("\nloss ")], []
    for site in ("global", "on=encoder(Pack)", "on=decoder(Unpack)"):
        loss = f"\nloss again [{site}]\n -Unpack(Pack(input)).log_prob(input)"
        Path("m.qvr").write_text(declarations + loss)
        losses.append(json.loads(run(f"{TRAIN} --steps 2 --force --json").stdout)["loss"])
    assert losses == pytest.approx([losses[0]] * 3)


def test_the_files_losses_are_what_is_trained():
    Path("m.qvr").write_text(MELODY + "loss fixed [weight=beta, on=encoder(Pack)]\n 1000")
    assert "beta" in run(TRAIN, 2).stderr
    assert "did you mean beta" in run(f"{TRAIN} --set betta=0.1", 2).stderr
    assert 2000 < json.loads(run(f"{TRAIN} --steps 1 --set beta=2 --json").stdout)["loss"] < 2020


@pytest.mark.parametrize(
    ("line", "content", "message"),
    [
        ("train m.qvr bad -o out", 'Rest\n\nPlay("la", Rest)', "bad:3: word outside"),
        (
            "train m.qvr bad -o out",
            'Play("do", ' * 7 + "Rest" + ")" * 7,
            "bad:1: this term has depth 7",
        ),
        ("train m.qvr bad -o out", "", "bad: this file has no terms"),
        ("train m.qvr m.terms -o bad", "", "a file has this name"),
        (f"{TRAIN} --device gpu", "", "cannot use the device gpu"),
        (f"{TRAIN} --encoder Pak", "", "did you mean Pack"),
        (f"{TRAIN} --resume", "", "no checkpoint.json"),
        (f"{TRAIN} --set beta", "", "beta=0.1"),
        (f"{TRAIN} --set beta=nan", "", "beta=0.1"),
        (f"{TRAIN} --set term=1", "", "nothing to set"),
        (f"{TRAIN} --validation m.terms", "", "also a training term"),
        (f"{TRAIN} --validation bad", "Rest\nPlay", "bad:2"),
        (f"{TRAIN} --validation bad --held-out 0.5", "", "choose either"),
        (f"{TRAIN} --patience 2 --held-out 0", "", "--patience needs"),
        ("sample m.qvr --temperature 0", "", "a temperature is"),
        ("sample m.qvr --temperature nan", "", "a temperature is"),
        ("sample m.qvr --rules bad", "violation(N, x) :- opp(N).", "bad:1"),
        ("sample m.qvr --rules bad -o bad", "violation(N, x) :- index(N).", "overwrite an input"),
        ("encode . m.terms", "", "no checkpoint.json"),
        ("encode m.qvr bad", "Rest\nPlay(", "bad:2"),
        ("decode m.qvr bad", "\n[1, 2]", "bad:2: the decoder takes codes of width 32, not 2"),
        ("decode m.qvr bad", "1 2", "bad:1: not a JSON list"),
        ("decode m.qvr bad", '["a"]', "finite numbers"),
        ("decode m.qvr bad", "", "no codes"),
        ("decode m.qvr gone.npy", "", "cannot read"),
    ],
)
def test_bad_input(line, content, message):
    Path("bad").write_text(content)
    result = run(line, 2)
    assert message in result.stderr
    assert not result.stdout
    assert not Path("out").exists()


def test_terms_that_grow_too_large_keep_their_lines():
    result = run("sample m.qvr -n 40 --max-nodes 2", 1)
    assert set(result.stdout.splitlines()) == {"Rest", "?"}
    assert len(result.stdout.splitlines()) == 40
    assert "not been trained" in result.stderr


@pytest.mark.slow
def test_a_second_run_on_a_folder_is_refused(monkeypatch):
    advance, second = Trainer.advance, []

    def meanwhile(trainer):
        script = "from qvr_bridge.cli.main import main; main()"
        line = [sys.executable, "-c", script, *TRAIN.split(), "--force"]
        second.append(subprocess.run(line, capture_output=True, text=True))
        return advance(trainer)

    monkeypatch.setattr(Trainer, "advance", meanwhile)
    run(f"{TRAIN} --steps 1")
    assert second[0].returncode == 2
    assert "another run is writing here" in second[0].stderr


def test_resuming_maps_no_file_that_it_must_delete(monkeypatch):
    run(f"{TRAIN} --steps 1")
    unlink, maps = Path.unlink, Path("/proc/self/maps")

    def as_on_windows(path, **options):
        if maps.exists() and str(path.resolve()) in maps.read_text():
            raise PermissionError
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    run(f"{TRAIN} --resume --steps 2")
    assert len(list(Path("out").glob("*.safetensors"))) == 1


def test_a_run_of_format_1_resumes_to_the_weights_that_it_would_have_reached():
    shutil.copytree(Path(__file__).parent / "format_1" / "stopped", "out")
    Path("m.qvr").write_text(load_checkpoint("out").source)
    Path("m.terms").write_text("".join(f"Say({n})\n" for n in range(150)))
    assert "loss: " in run(f"{TRAIN} --resume").stdout
    codes = load_checkpoint("out").encoders["C"](
        [parse_term(f"Say({n})") for n in (0, 70, 149, 999)]
    )
    reached = [
        [0.027178, -0.090261],
        [0.041088, -0.181218],
        [0.029148, 0.022494],
        [0.046229, 0.161168],
    ]
    assert np.allclose(codes.detach(), reached, atol=1e-5)


def test_validation_keeps_the_best_weights_and_stops_early():
    Path("m.terms").write_text('Play("do", Rest)\n')
    Path("v.terms").write_text('Play("re", Rest)\nPlay("mi", Rest)\n')
    line = f"{TRAIN} --validation v.terms --every 2 --patience 3 --json"
    result = run(line)
    report, log = json.loads(result.stdout), Path("out/log.jsonl").read_text().splitlines()
    log = list(map(json.loads, log))
    assert "stopped early" in result.stderr
    assert [entry["step"] for entry in log] == list(range(2, report["steps"] + 1, 2))
    assert report["best"] == log[-4] == min(log, key=lambda entry: entry["validation_loss"])
    best, terms = load_checkpoint("out/best"), [term for _, term in read_terms("v.terms")]
    loss = -best.decoders["Unpack"].log_prob(terms, best.encoders["Pack"](terms)).mean()
    assert loss.item() == pytest.approx(report["best"]["validation_loss"])

    assert json.loads(run(f"{TRAIN} --resume --json").stdout) == report
    assert (
        json.loads(run(f"{TRAIN} --resume --json --patience 4").stdout)["steps"] > report["steps"]
    )
    Path("v.terms").write_text("Rest\n")
    assert "v.terms has changed" in run(f"{TRAIN} --resume", 2).stderr
    run(f"{TRAIN} --force --steps 1")
    assert not list(Path("out/best").glob("[!.]*"))


def test_a_log_that_is_not_ours_is_not_replaced():
    Path("log.jsonl").write_text("mine")
    assert "--force" in run("train m.qvr m.terms -o .", 2).stderr
    assert Path("log.jsonl").read_text() == "mine"


@pytest.mark.parametrize("line", ["sample --temperature 2 -n 3", "decode", "decode --beam 4"])
def test_only_terms_that_pass_the_rules_are_printed(line):
    np.save("codes.npy", np.random.default_rng(0).normal(size=(5, 32)))
    Path("r.lp").write_text('violation(R, no_fa) :- term(_, R), not word(_, "fa").')
    printed = run(f"{line} m.qvr codes.npy --rules r.lp").stdout.splitlines()
    assert len(printed) in (5, 15)
    assert all('"fa"' in term for term in printed)
    Path("r.lp").write_text("violation(R, never) :- term(_, R).")
    result = run(f"{line} m.qvr codes.npy --rules r.lp --effort 8", 1)
    assert set(result.stdout.split()) == {"?"}
    assert "--effort 8" in result.stderr


def test_resuming_leaves_the_users_own_best_checkpoint_alone():
    run(f"{TRAIN} --steps 1")
    run("train m.qvr m.terms -o out/best --steps 1")
    before = Path("out/best/checkpoint.json").read_text()
    run(f"{TRAIN} --resume --steps 2")
    assert "move it away" in run(f"{TRAIN} --resume --steps 3 --patience 1", 2).stderr
    assert Path("out/best/checkpoint.json").read_text() == before
