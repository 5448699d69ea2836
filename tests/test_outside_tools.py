"""Agreement with schedulers, hubs, other model families and other systems."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest
import torch
import transformers
from helpers import ROOT, start, succeed

from corefweave import CorefweaveError, Document, Mention, score, write_documents
from corefweave.corpora.loading import copy_protocol, load
from corefweave.encoders import hub
from corefweave.encoders.torch_backend import Encoder, Marks
from corefweave.nn.layers import recur
from corefweave.workflow.configuring import load_config
from corefweave.workflow.gpus import VISIBLE, claiming_gpu

PLAN = "corefweave run scorer -n -p --cores 8 --quiet host".split()


def test_a_job_goes_to_the_partition_of_its_kind(tmp_path):
    plan = succeed(
        tmp_path,
        *PLAN,
        "--config",
        "partitions={cpu: short, gpu: volta}",
        "data_dir=null",
        "subtopics={days: null}",
    )
    found = dict(re.findall(r"rule (\w+):.*?slurm_partition=(\w+)", plan, re.DOTALL))
    assert (found["corpus"], found["scorer"]) == ("short", "volta")
    assert "--gpus 1" in plan
    plan = succeed(tmp_path, *PLAN, "--resources", "gpu=0")
    assert "--gpus 0" in plan and "--gpus 1" not in plan and "slurm_partition" not in plan


def test_each_local_job_gets_a_gpu_of_its_own_or_none(tmp_path, monkeypatch):
    def visible(wanted, then=lambda: []):
        monkeypatch.setenv(VISIBLE, "3,5")
        with claiming_gpu(wanted):
            return [os.environ[VISIBLE], *then()]

    with chdir(tmp_path):
        assert visible(1, lambda: visible(1, lambda: visible(0))) == ["3", "5", ""]
        assert visible(1) == ["3"]


@pytest.mark.parametrize(
    ("squeue", "sacct", "expected"),
    [
        ("echo PENDING", "exit 1", "running"),
        ("echo COMPLETED", "exit 1", "success"),
        ("echo OUT_OF_MEMORY", "exit 1", "failed"),
        ("echo Socket timed out >&2; exit 1", "exit 1", "running"),
        ("echo Invalid job id >&2; exit 1", "echo Connection refused >&2; exit 1", "running"),
        ("echo Invalid job id >&2; exit 1", "echo CANCELLED by 0", "failed"),
        ("true", "echo COMPLETED", "success"),
        ("true", "echo Slurm accounting storage is disabled >&2; exit 1", "failed"),
    ],
)
def test_a_passing_error_of_the_scheduler_fails_no_job(tmp_path, squeue, sacct, expected):
    for name, body in (("squeue", squeue), ("sacct", sacct)):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    assert succeed(tmp_path, ROOT / "profiles/generic/status.sh", "7", PATH=path) == f"{expected}\n"


def test_a_dry_run_refuses_the_reuse_that_a_run_would(tmp_path):
    process = start(tmp_path, "corefweave", "run", "-n", "--config", "reuse=[parser]")
    assert "trained with other settings" in process.communicate()[0]
    assert process.returncode


@pytest.mark.parametrize("code", ["rus", "RU", "ru-RU", "English"])
def test_another_spelling_of_a_language_with_rules_is_refused(code):
    with pytest.raises(CorefweaveError, match=r"language: write it as '(ru|en)'"):
        load_config({"language": code})


def test_longformer_attends_globally_from_mentions_and_pads_little(
    tiny_encoder, tmp_path, full_precision
):
    encoder = Encoder(tiny_encoder("longformer"))
    ids = encoder.tokenize([[["the", "dam"] * 20]])[0].ids
    other, focus = ids.clone(), torch.arange(len(ids)) == 1
    other[-2] = other[1]

    def hears_the_end(*given):
        return not torch.equal(*(encoder([text], [1], *given)[0][1] for text in (ids, other)))

    assert (hears_the_end(), hears_the_end(Marks([focus[:, None]], None))) == (False, True)

    path = shutil.copytree(tiny_encoder("longformer"), tmp_path / "wide") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"attention_window": 64}))
    encoder, lengths = Encoder(str(path.parent)), []
    encoder.model.embeddings.register_forward_hook(lambda *call: lengths.append(call[2].shape[1]))
    short = torch.cat([ids[:7], ids[-1:]])
    whole = encoder.model(short[None]).last_hidden_state[0]
    torch.testing.assert_close(encoder([short], [3])[0][:, 0], whole, atol=1e-4, rtol=0)
    assert lengths == [64, 16]


def test_recurrent_layers_stay_out_of_autocast():
    network, seen = torch.nn.GRU(2, 2, batch_first=True), []
    network.register_forward_pre_hook(lambda *call: seen.append(torch.is_autocast_enabled("cpu")))
    with torch.autocast("cpu", torch.bfloat16):
        read = recur(network, torch.ones(1, 3, 2).bfloat16(), torch.ones(1, 3, dtype=torch.bool))
    assert (seen, read.dtype) == ([False], torch.float32)


def test_sharded_weights_and_a_chat_template_are_fetched_and_read(
    tiny_encoder, tmp_path, monkeypatch
):
    source = shutil.copytree(
        tiny_encoder(), tmp_path / "hub", ignore=shutil.ignore_patterns("model*")
    )
    transformers.AutoModel.from_pretrained(tiny_encoder()).save_pretrained(
        source, max_shard_size="9KB"
    )
    (source / "chat_template.jinja").write_text("{{ messages }}")
    (copy := tmp_path / "copy").mkdir()

    def download(name, revision, allow_patterns):
        for path in (path for pattern in allow_patterns for path in source.glob(pattern)):
            shutil.copy(path, copy)
        return copy

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert Encoder("someone/sharded").tokenizer.chat_template == "{{ messages }}"
    min(copy.glob("model-*")).unlink()
    with pytest.raises(CorefweaveError, match="lacks its part model-00001"):
        hub.model_folder(str(copy))


def test_it_runs_without_resource_and_prints_on_a_cp1251_console(stories, tmp_path):
    write_documents(tmp_path / "a.jsonl", stories[:1])
    code = "import sys; sys.modules['resource'] = None\nimport corefweave.workflow.runner"
    code += ", corefweave.__main__"
    command = [sys.executable, "-c", code, "score", "a.jsonl", "a.jsonl"]
    printed = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1251"}
    )
    assert re.search(rb"^B\S+ +100\.00", printed, re.MULTILINE)


def test_ecbmeta_is_checked_and_comparable_only_as_upstream_has_it(corpora, tmp_path, monkeypatch):
    assert not copy_protocol("metam", corpora)["comparable"]
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/ecbplus").symlink_to(corpora / "ecbplus")
    (tasks := tmp_path / "downloads/ecbmeta/metam/tasks.json").parent.mkdir(parents=True)
    tasks.write_text("[]")
    with pytest.raises(CorefweaveError, match="event mentions, not 0"):
        load("metam", "corpus", tmp_path / "downloads")
    monkeypatch.setenv("COREFWEAVE_CACHE", str(tmp_path))
    assert not copy_protocol("metam", None)["comparable"]


def test_a_perfect_response_without_links_says_why_it_is_short():
    documents = [
        Document(id="d", text="A", mentions=[Mention(start=0, end=1, kind="event", chain="e")])
    ]
    report = score(documents, documents)
    assert report["event"]["conll"] == pytest.approx(200 / 3)
    assert "MUC is 0/0" in report["protocol"]["note"]
