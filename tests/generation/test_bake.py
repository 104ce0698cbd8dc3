import trimesh


def test_baking_saves_glb_files_and_remakes_only_what_is_missing_or_damaged(cli, home, tmp_path):
    assert "ready: 2" in cli("bake", "dog", "scissors", "dog").stdout
    kept, damaged = sorted((home / "meshes").rglob("*.npz"))
    made_at, size = kept.stat().st_mtime_ns, damaged.stat().st_size
    damaged.write_bytes(b"torn")

    cli("bake", "dog", "scissors", "--per-concept", 1, "--out", tmp_path / "out")
    assert (kept.stat().st_mtime_ns, damaged.stat().st_size) == (made_at, size)
    files = sorted((tmp_path / "out").iterdir())
    assert [file.name.split("-")[0] for file in files] == ["dog", "scissors"]
    dog, scissors = (trimesh.load_mesh(file, process=False) for file in files)
    assert dog.is_watertight and scissors.is_watertight
    assert scissors.euler_number == -2  # two finger holes


def test_baking_stops_early_when_the_back_end_always_fails(cli, hunyuan, tmp_path):
    hunyuan.fault = "fails"
    (tmp_path / "lab.toml").write_text(f'[mesh]\nbackend = "hunyuan3d-2.1"\nurl = "{hunyuan.url}"', encoding="utf-8")
    assert "failed to make a mesh" in cli("bake", "--config", tmp_path / "lab.toml", fails=True).stderr
    assert len(hunyuan.pictures) == 5
