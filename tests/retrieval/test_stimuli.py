"""A lab's own stimuli, from its table to their words and solids."""

import shutil

import numpy as np
import pytest
import trimesh
from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont

from dreamwalking.base.errors import InputError
from dreamwalking.configs.settings import Settings
from dreamwalking.generation.given import rendered
from dreamwalking.retrieval.branches import branches_of
from dreamwalking.retrieval.build.build import build
from dreamwalking.retrieval.build.pack import pack
from dreamwalking.retrieval.build.stimulus_table import read_stimuli
from dreamwalking.retrieval.build.subjects import Selection
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.planning import calibration_plan
from dreamwalking.session.solids import given_shape
from dreamwalking.session.store.participant import Participant
from dreamwalking.speech.hear import judge
from dreamwalking.speech.languages import LANGUAGES
from dreamwalking.speech.lexicon import Lexicon

TABLE = """id,name,other words,category,pictures,model,WordNet,name_it
1,red,,a colour,#ff0000,,,rosso
2,green,,A colour,one pixel.png,,,
3,A,,,a.png,,,
4,Gabor +45,right,a grating,gratings\\right.png,,,
5,Gabor -45,,a grating,gratings/l*,,,
6,a woman's face,"her, pistol",,photo.jpg,,,
7,my bike,"bike; her",,,bike.glb,,
8,Rex,,,photo.jpg; a.png,,2084071,
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, shared):
    """The catalogue, moved away from its sources, and what the build said."""
    folder = tmp_path_factory.mktemp("lab") / "sources"
    (folder / "gratings").mkdir(parents=True)
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    for name, slope in (("left", 1), ("right", -1)):
        grey = 128 + 127 * np.exp(-(x**2 + y**2) / 0.18) * np.sin(14 * (x + slope * y))
        Image.fromarray(grey.astype(np.uint8)).save(folder / f"gratings/{name}.png")
    ImageDraw.Draw(letter := Image.new("L", (99, 99), 255)).text((20, 0), "A", 0, ImageFont.load_default(80))
    letter.save(folder / "a.png")
    Image.new("RGB", (1, 1), "green").save(folder / "one pixel.png")
    shutil.copy(min((shared / "data/photos/n02084071").iterdir()), folder / "photo.jpg")
    box, paint = trimesh.creation.box((2, 1, 0.5)), trimesh.visual.material.PBRMaterial(baseColorFactor=(0, 55, 255))
    box.visual = trimesh.visual.TextureVisuals(material=paint)
    box.export(folder / "bike.glb")
    (folder / "stimuli.csv").write_text(TABLE)
    report = build(folder / "stimuli.csv", folder / "out", render=rendered)
    moved = (folder / "out").rename(folder.with_name("moved"))
    shutil.rmtree(folder)
    return Catalogue.open(moved), report


def test_every_row_is_kept_and_look_alikes_are_named(built):
    catalogue, report = built
    assert [concept.photos for concept in catalogue.manifest.concepts] == [1, 1, 1, 1, 1, 1, 3, 2]
    assert not report.skipped.counts
    assert "Gabor +45 and Gabor -45 (0.9" in report.notes[0]
    assert "no spoken word of their own: Gabor -45." in report.notes[1]
    catalogue.check_photos()
    agenda = calibration_plan(Participant("P01"), catalogue, Settings()).agenda
    assert {task.anchor.name for task in agenda if task.anchor} == set(map(catalogue.name, catalogue.ids))


def test_the_categories_are_the_kinds(built):
    narrow = [label.removeprefix("own:") for _, label in branches_of(built[0])]
    assert narrow == ["a colour", "a colour", "other", "a grating", "a grating", "other", "other", "an animal"]


def test_a_listed_word_is_not_looked_up(built):
    vocabulary = Vocabulary(built[0])
    answers = {"Rex": "8", "it was rex": "8", "a dog": "8", "a": "3", "My bike!": "7", "Gabor -45": "5", "right": "4"}
    answers |= {"pistol": "6", "4": "4", "gabor 45": None, "her": None, "not Rex": None}
    assert {text: (sense := vocabulary.resolve(text)) and sense.concept for text in answers} == answers
    assert vocabulary.resolve("Rex").gloss.startswith("a member of the genus Canis")
    assert Vocabulary(built[0], "it").resolve("era rosso").word == "rosso"
    lexicon = Lexicon(vocabulary.phrases(), LANGUAGES["en"], built[0].listed)
    heard = [judge({said: 1.0}, lexicon).text for said in ("A.", "It was right.", "A dog.", "No.")]
    assert heard == ["A", "right", "dog", None]


def test_a_model_or_a_flat_picture_is_its_own_solid_also_in_a_pack(built, tmp_path):
    pack(built[0], tmp_path / "pack", Selection())
    for catalogue in (built[0], Catalogue.open(tmp_path / "pack")):
        red, bike, face = (given_shape(catalogue, catalogue.key(catalogue.photos_of(id_)[0]), 99) for id_ in "176")
        assert (red.particles.colours == (255, 0, 0)).all()
        assert trimesh.Trimesh(red.mesh.vertices, red.mesh.faces).is_volume
        assert np.ptp(bike.mesh.vertices, axis=0) == pytest.approx([2, 1, 0.5])
        assert (bike.mesh.colours == (0, 128, 255)).all()
        assert face is None


def test_a_table_reads_the_same_from_a_workbook_and_with_semicolons(tmp_path):
    (tmp_path / "plain.csv").write_text("id,name,pictures\n1,Rex,a.png\n")
    (tmp_path / "excel.csv").write_bytes("\ufeffStudy 2;;\r\n ID ;Name;Image\r\n1;Rex ;a.png\r\n;;\r\n".encode())
    book = Workbook()
    for row in (["Id", "Name", "Picture 1", "Notes"], [1, "Rex", "a.png", "shy"]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    notes = []
    first, *others = (read_stimuli(tmp_path / name, notes)[0] for name in ("plain.csv", "excel.csv", "book.xlsx"))
    assert [(each.concept, each.pictures) for each in others] == [(first.concept, ("a.png",))] * 2
    assert notes == ["These columns are not read: Notes."]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("red,#0000ff", "line 2 has the id 'red' too"),
        ("Rex,rex.jpg", "there is no file 'rex.jpg'"),
        ("Rex,stimuli.csv", "damaged, or not a picture"),
        ("Rex,torn.glb", "not a whole GLB file"),
        ("Rex,", "neither a picture nor a model"),
        ("Rex,#ff0000,dog", "no noun's id in WordNet"),
        ("Rex,a.png,,b.png", "more cells than headings"),
        ("a/b,#ff0000", "cannot be an id"),
    ],
)
def test_a_row_that_cannot_be_used_stops_the_build(tmp_path, row, cause):
    (tmp_path / "torn.glb").write_bytes(b"glTF")
    (tmp_path / "stimuli.csv").write_text(f"name,pictures,wnid\nred,#ff0000\n{row}\n")
    with pytest.raises(InputError, match=f"Line 3 of .*{cause}"):
        build(tmp_path / "stimuli.csv", tmp_path / "out", render=rendered)
    assert not (tmp_path / "out").exists()
