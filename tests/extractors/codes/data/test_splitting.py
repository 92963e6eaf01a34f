from collections import Counter
from random import Random

import pytest
from benefitgraph.api import InputError, Note
from benefitgraph.extractors.codes.data.splitting import published_split, stratified_split


def corpus():
    random, weights = Random(0), [1 / rank for rank in range(1, 101)]
    return [
        Note(
            str(number),
            f"note {number}",
            tuple({f"c{code}" for code in random.choices(range(100), weights, k=6)}),
            patient=str(random.randrange(3000)),
        )
        for number in range(2000)
    ]


def uses(notes):
    return Counter(code for note in notes for code in note.codes)


def test_each_part_has_its_share_of_every_code_and_its_own_patients():
    notes, shares = corpus(), {"train": 0.7, "dev": 0.1, "test": 0.2}
    split = stratified_split(notes, dev=0.1, test=0.2)
    assert sorted(note.id for part in split.values() for note in part) == sorted(
        n.id for n in notes
    )
    patients = [{note.patient for note in part} for part in split.values()]
    assert sum(map(len, patients)) == len(set().union(*patients))
    for part, share in shares.items():
        assert len(split[part]) == pytest.approx(share * len(notes), rel=0.1)
        own = uses(split[part])
        errors = [abs(own[code] - share * count) for code, count in uses(notes).items()]
        # A random split is off by about 2 to 3 notes a code.
        assert len(own) == 100 and sum(errors) / len(errors) < 1


def test_the_seed_decides_the_split():
    notes = corpus()[:200]
    assert stratified_split(notes) == stratified_split(notes) != stratified_split(notes, seed=1)


def test_copies_of_a_text_stay_together_and_notes_without_codes_are_placed():
    notes = [Note(str(number), f"text {number % 10}", ()) for number in range(40)]
    split = stratified_split(notes, dev=0, test=0.5)
    assert [len({note.text for note in part}) for part in split.values()] == [5, 0, 5]


def test_published_id_files_are_followed(tmp_path):
    notes = [Note(str(number), "x", ("486",), patient=str(number // 2)) for number in range(5)]
    files = {"train": tmp_path / "train.csv", "test": tmp_path / "test.csv"}
    files["train"].write_text("1\n0.0\n\n2\n99\n")
    files["test"].write_text("SUBJECT_ID,HADM_ID\n1,3\n")
    with pytest.warns(UserWarning) as caught:
        split = published_split(notes, files)
    assert [[note.id for note in part] for part in split.values()] == [["1", "0", "2"], ["3"]]
    assert "1 of its ids match no" in str(caught[0].message)
    assert "1 patients on two sides" in str(caught[1].message)
    with pytest.raises(InputError, match='both list "3"'):
        published_split(notes, {"dev": files["test"], "test": files["test"]})
