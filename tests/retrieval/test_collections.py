"""The build's mechanics, with a tiny random DINOv2."""

import io
import json
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from PIL import Image

from dreamwalking.base.errors import InputError
from dreamwalking.base.process import JobProcess
from dreamwalking.retrieval.build import merge, plan, pool
from dreamwalking.retrieval.build.build import build
from dreamwalking.retrieval.build.shard import embed_shard
from dreamwalking.retrieval.build.staging import staging_folder
from dreamwalking.retrieval.build.subjects import Selection, concepts_named
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.retrieval.encoder_spec import EncoderSpec
from dreamwalking.tests.needs import dev_group

DOG, ROBIN, APPLE, BRIDEGROOM = "n02084071", "n01558993", "n07739125", "n10148035"
CONCEPTS = (ROBIN, DOG, APPLE)
TINY = """
import torch, transformers as t
torch.manual_seed(0)
t.Dinov2Model(t.Dinov2Config(hidden_size=16, num_attention_heads=2, num_hidden_layers=3, patch_size=56)).save_pretrained
"""


def jpeg(concept, number):
    pixels = np.random.default_rng([int(concept[1:]), number]).integers(256, size=(5, 6, 3), dtype=np.uint8)
    Image.fromarray(pixels).resize((60, 50)).save(file := io.BytesIO(), "jpeg")
    return file.getvalue()


def photos_of(concepts=CONCEPTS, numbers=range(4)):
    return {f"{concept}/{concept}_{n}.JPEG": jpeg(concept, n) for concept in concepts for n in numbers}


def tar(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def class_tars():
    return {f"{c}.tar": tar({name[10:]: data for name, data in photos_of([c]).items()}) for c in CONCEPTS}


def shuffled_shards():
    def sample(concept, number):
        key, fields = f"{number}{CONCEPTS.index(concept)}", {"class_name": concept, "width": 60, "height": 50}
        return {f"{key}.cls": b"7", f"{key}.jpg": jpeg(concept, number), f"{key}.json": json.dumps(fields).encode()}

    samples = [sample(concept, number) for number in range(4) for concept in reversed(CONCEPTS)]
    shards = [{name: data for each in some for name, data in each.items()} for some in (samples[:7], samples[7:])]
    return {f"imagenet_w21-train-{number:04}.tar": tar(shard) for number, shard in enumerate(shards)}


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def assert_same(ours, theirs):
    assert ours.ids == theirs.ids
    assert [*map(ours.content, range(ours.photo_count))] == [*map(theirs.content, range(theirs.photo_count))]
    for name in ("vectors", "cls", "middle"):
        np.testing.assert_allclose(getattr(ours.contents, name), getattr(theirs.contents, name), atol=1e-3)


class Watched(JobProcess):
    """Keeps each shard's job."""

    def submit(self, job, *arguments):
        future = super().submit(job, *arguments)
        self.shards += [future] * (job is embed_shard)
        return future

    def embedded(self):
        count, self.shards = sum(np.sum(shard.result()["fault"] == b"") for shard in self.shards), []
        return count


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """One process for all these tests, since torch is slow to import, and the model that it saved."""
    folder = str(tmp_path_factory.mktemp("dinov2"))
    with Watched() as process:
        process.shards = []
        process.submit(exec, f"{TINY.rstrip()}({folder!r})", {}).result()
        yield process, EncoderSpec(model=folder)


@pytest.fixture
def built(tiny, tmp_path):
    def make(photos, out="out", pool=tiny[0], **options):
        source = written(tmp_path / f"{out}-photos", photos) if isinstance(photos, dict) else photos
        build(source, tmp_path / out, tiny[1], pool=pool, **options)
        return Catalogue.open(tmp_path / out)

    tiny[0].shards = []
    return make


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (class_tars(), ""),
        (shuffled_shards(), ""),
        ({"all.tar": tar({f"winter21_whole/{name}": data for name, data in class_tars().items()})}, "all.tar"),
        ({f"winter21_whole/{name}": data for name, data in class_tars().items()}, ""),
        ({f"train/{name}": data for name, data in photos_of().items()}, ""),
        ({"mine.tar": tar({f"./{name}": data for name, data in photos_of().items()})}, "mine.tar"),
    ],
    ids=["class tars", "WebDataset", "tar of tars", "unpacked tar of tars", "split folder", "tar of folders"],
)
def test_every_layout_gives_the_catalogue_of_the_plain_folders(built, tmp_path, monkeypatch, files, name):
    plain = built(photos_of(), "plain")
    monkeypatch.setattr(merge, "BLOCK_BYTES", 5 * 2 * 16)
    catalogue = built(written(tmp_path / "packed", files) / name)
    assert_same(catalogue, plain)
    assert catalogue.manifest.skipped == {}
    assert catalogue.content(catalogue.photos_of(DOG)[2]) == jpeg(DOG, 2)
    np.testing.assert_allclose(catalogue.cls, catalogue.contents.vectors.reshape(3, 4, -1).mean(1), atol=1e-3)


def test_damaged_tars_give_their_whole_photos_and_are_counted(built):
    files = class_tars() | {"page.tar": b"<html>Forbidden</html>", "more.tar.gz": b"\x1f\x8b"}
    files[f"{DOG}.tar"] = files[f"{DOG}.tar"][: files[f"{DOG}.tar"].index(jpeg(DOG, 2)) + 50]
    files["odd.tar"] = tar({f"{APPLE}_8.JPEG": b"\x1f\x8b gzip", f"._{APPLE}_8.JPEG": b"", "1.cls": b"3", "1.jpg": b""})
    catalogue = built(files)
    assert [len(catalogue.photos_of(concept)) for concept in CONCEPTS] == [4, 2, 4]
    assert catalogue.manifest.skipped == {
        "the rest of a damaged tar": 2,
        "a compressed tar, to be unpacked first": 1,
        "damaged, or not a picture": 1,
        "hidden": 1,
        "no concept named": 1,
    }


def test_a_gzipped_download_is_refused_with_the_command_that_unpacks_it(built, tmp_path):
    with pytest.raises(InputError, match=r"tar -xf winter21_whole\.tar\.gz"):
        built(written(tmp_path, {"winter21_whole.tar.gz": b"\x1f\x8b"}) / "winter21_whole.tar.gz")


def test_people_and_sensitive_concepts_are_left_out_unless_allowed(built):
    files = photos_of([DOG, BRIDEGROOM], [0]) | {"Pistols/1.jpg": jpeg(DOG, 1), "murder/1.jpg": jpeg(DOG, 2)}
    catalogue = built(files)
    assert catalogue.ids == (DOG,)
    assert list(catalogue.manifest.skipped.values()) == [3]
    assert len(built(files, "all", selection=Selection(allow_sensitive=True)).ids) == 4


def test_a_subset_goes_by_kind_and_a_cap_spares_the_encoder(built, tiny, tmp_path):
    (tmp_path / "list.csv").write_bytes(f'\ufeff"animal",1\r\n\r\n{APPLE}\r\n'.encode())
    selection = Selection(concepts_named([str(tmp_path / "list.csv")]), concepts_named(["birds"]), per_concept=3)
    catalogue = built(shuffled_shards(), selection=selection)
    assert (catalogue.ids, catalogue.photo_count, tiny[0].embedded()) == ((DOG, APPLE), 6, 6)
    assert catalogue.manifest.skipped == {"outside the subset": 4, "over the cap": 2}


def test_a_misspelt_concept_to_leave_out_is_refused(built):
    with pytest.raises(InputError, match="'spidder'"):
        built(photos_of(), selection=Selection(without=concepts_named(["spidder"])))


def test_an_extension_embeds_only_what_is_new_and_equals_one_build(built, tiny):
    first = built(photos_of([DOG, APPLE], range(2)), "first")
    whole = built(photos_of(), "whole")
    tiny[0].embedded()
    extended = built(class_tars(), extend=first.path)
    assert tiny[0].embedded() == 8
    assert_same(extended, whole)
    assert extended.manifest.skipped == {}
    with pytest.raises(InputError, match="Leave out --encoder"):
        build(first.root, first.path.with_name("other"), EncoderSpec(), extend=first.path)


def test_an_interrupted_build_redoes_only_unfinished_and_changed_shards(built, tiny, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Embedding" and done == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(plan, "SHARD", 2)
    photos = written(tmp_path / "photos", photos_of())
    with pytest.raises(KeyboardInterrupt):
        built(photos, on_progress=interrupt)
    assert not (tmp_path / "out").exists()
    tiny[0].embedded()
    written(photos, {f"{ROBIN}/{ROBIN}_0.JPEG": jpeg(ROBIN, 9)})
    resumed = built(photos)
    assert tiny[0].embedded() == 4 + 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "photos"]
    assert resumed.identity == built(photos, "straight").identity


def test_two_builds_cannot_share_a_folder(built, tmp_path):
    with staging_folder(tmp_path / "out") as (folder, _):
        with pytest.raises(InputError, match="Another command"):
            built(photos_of())
        assert folder.is_dir()


def test_dask_with_a_worker_killed_midway_equals_the_build_in_one_process(built, tmp_path, monkeypatch):
    dev_group("distributed")
    from distributed import LocalCluster

    def kill_one(stage, done, total):
        if stage == "Embedding" and done and workers[0].poll() is None:
            left.append(total - done)
            workers[0].kill()
            workers[0].wait()

    monkeypatch.setattr(plan, "SHARD", 2)
    monkeypatch.setattr(pool, "MOST_PENDING", 6)  # so that the job processes cannot finish before the kill
    photos, left = written(tmp_path / "photos", photos_of(numbers=range(12))), []
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, **here) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--nthreads=2"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            with pool.dask_pool(cluster.scheduler_address) as dask:
                shared = built(photos, pool=dask, on_progress=kill_one)
        finally:
            for process in workers:
                process.kill()
                process.wait()
    assert left == [34]
    assert_same(shared, built(photos, "alone"))


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[cluster\]"), pool.dask_pool("tcp://127.0.0.1:8786"):
        pass


def test_a_scheduler_that_is_no_address_is_refused():
    dev_group("distributed")
    with pytest.raises(InputError, match="Cannot reach"), pool.dask_pool("carrier-pigeon://127.0.0.1:1"):
        pass


def test_a_pack_travels_with_its_pictures_and_keeps_the_full_means_and_keys(cli, photos, tmp_path):
    cli("catalogue", "pack", photos.path, "--out", tmp_path / "pack", "--only", "animal", "--per-concept", 2)
    pack = Catalogue.open(shutil.move(tmp_path / "pack", tmp_path / "lab"))
    assert DOG in pack.ids and APPLE not in pack.ids
    assert (pack.root, pack.photo_count) == (pack.path, 2 * len(pack.ids))
    assert (pack.manifest.packed_from, pack.manifest.thresholds) == (photos.identity, photos.manifest.thresholds)
    np.testing.assert_array_equal(pack.middle, photos.middle[[photos.ids.index(concept) for concept in pack.ids]])
    for photo in range(pack.photo_count):
        twin = photos.photo_with_key(pack.key(photo))
        assert (pack.content(photo), pack.concept_of(photo)) == (photos.content(twin), photos.concept_of(twin))
        np.testing.assert_array_equal(pack.vector(photo), photos.vector(twin))
