import shutil

import numpy as np
import pytest
import torch
from benefitgraph.extractors.codes.note import Note
from benefitgraph.extractors.codes.trained.loading import load_coder
from benefitgraph.extractors.codes.trained.neural import attention, fitting, laat
from benefitgraph.extractors.codes.trained.neural.model import predict
from benefitgraph.extractors.codes.trained.neural.word2vec import word_vectors
from benefitgraph.extractors.codes.trained.recipe import CodeRecipe
from benefitgraph.extractors.codes.trained.trainer import checkpoint_file, train_coder
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.progress import no_progress
from labelled_notes import evidence_of, labelled_notes, score_of, small_system
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

TRAIN, DEV = labelled_notes(132)[12:], labelled_notes(32, seed=1)[12:]


@pytest.fixture(autouse=True)
def one_thread():
    """Networks this small are quicker so."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_laat_learns_and_points_at_its_evidence(tmp_path, monkeypatch):
    monkeypatch.setattr(laat, "LEARNING_RATE", 0.01)
    report = train_coder(
        TRAIN, DEV, small_system(), tmp_path, CodeRecipe("laat", hidden=32, epochs=20)
    )
    assert report.figures["micro F1"] == pytest.approx(max(report.epochs))
    assert report.figures["micro F1"] > 0.9 and not report.learned_from_dev
    coder = load_coder(tmp_path, small_system())
    text = "Dorme bem. Trouxe os exames. Refere febre. Trabalha numa padaria. Tem tosse seca"
    assert score_of(coder, text, "780.60") > score_of(coder, text, "486")
    assert evidence_of(coder, text, "780.60") == ["Refere febre"]
    assert evidence_of(coder, "", "780.60") == []


def test_training_stops_when_nothing_improves(tmp_path, monkeypatch):
    monkeypatch.setattr(laat, "LEARNING_RATE", 0.0)
    report = train_coder(TRAIN[:16], DEV, small_system(), tmp_path, CodeRecipe("laat", hidden=4))
    assert len(report.epochs) == 1 + fitting.PATIENCE


def test_a_resumed_training_gives_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    tasks = []

    def train(out, notes=TRAIN[:24], **options):
        recipe = CodeRecipe("laat", hidden=8, epochs=3)
        train_coder(notes, DEV, small_system(), out, recipe, **options)

    def interrupt(task, done, total):
        if task.startswith("Epoch 2") and done == 2:
            raise KeyboardInterrupt

    train(whole)
    with pytest.raises(KeyboardInterrupt):
        train(broken, progress=interrupt)
    assert not broken.exists()
    with pytest.raises(InputError, match="Pass --resume"):
        train(broken)
    with pytest.raises(InputError, match="other notes or options"):
        train(broken, TRAIN[:23], resume=True)
    train(broken, resume=True, progress=lambda task, done, _: tasks.append((task[:7], done)))
    assert tasks[0] == ("Epoch 2", 2)
    assert (broken / "coder.json").read_text() == (whole / "coder.json").read_text()
    assert not checkpoint_file(broken).exists()


def test_phrases_can_be_stacked_on_a_network(tmp_path):
    recipe = CodeRecipe("phrases+laat", hidden=8, epochs=1)
    report = train_coder(TRAIN[:40], DEV, small_system(), tmp_path, recipe)
    assert (report.notes, report.measured_on) == (40, 20)
    assert score_of(load_coder(tmp_path, small_system()), "Dorme bem. Tem febre", "780.60") > 0.5


def test_laat_in_a_batch_equals_the_published_equations_on_one_note(monkeypatch):
    monkeypatch.setattr(laat, "_STRETCH_TOKENS", 100)
    monkeypatch.setattr(attention, "_CELLS_ON_CPU", 1)
    torch.manual_seed(0)
    network = laat.Laat(300, list("abcdefgh"), 6)
    for weights in network.head.parameters():
        torch.nn.init.normal_(weights)
    lstm = torch.nn.LSTM(laat.VECTOR_SIZE, 6, bidirectional=True)
    reverse = {f"{name}_reverse": part for name, part in network.backwards.state_dict().items()}
    lstm.load_state_dict(network.forwards.state_dict() | reverse)
    notes = [np.random.default_rng(n).integers(9, size=n) for n in (1, 90, 25, 26, 50)]
    head = network.head
    for note, found in zip(notes, predict(network, notes)[0], strict=True):
        states = lstm(network.vectors(torch.from_numpy(note)))[0]
        weights = (head.project(states).tanh() @ head.queries.T).softmax(dim=0)
        expected = ((weights.T @ states * head.weights).sum(dim=1) + head.bias).sigmoid()
        # Wide enough for a processor that computes in bfloat16.
        assert found == pytest.approx(expected.detach().numpy(), abs=0.02)


def test_sampling_labels_leaves_the_mean_gradient_as_it_is(monkeypatch):
    torch.manual_seed(0)
    head = attention.LabelAttention(6, 4, 400)
    head.bias.data.fill_(-3)
    notes, truth = [torch.randn(5, 6), torch.randn(9, 6)], (torch.rand(2, 400) < 0.02).float()

    def gradient():
        return torch.autograd.grad(head.loss(notes, truth), head.bias)[0]

    sampled = torch.stack([gradient() for _ in range(100)])
    monkeypatch.setattr(attention, "_MANY_LABELS", 401)
    assert (sampled == 0).float().mean() > 0.2
    assert (sampled.mean(dim=0) - gradient()).abs().mean() < 0.01


def test_words_that_share_their_company_get_close_vectors():
    random = np.random.default_rng(0)
    notes = [random.integers(20, size=200) + 20 * (number % 2) for number in range(40)]
    vectors = word_vectors(notes, 40, 16, 0, no_progress)
    closeness = vectors @ vectors.T
    assert closeness[:20, :20].min() > closeness[:20, 20:].max()


def test_a_transformer_reads_every_chunk_and_needs_its_encoder_no_more(tmp_path):
    words = sorted({word for note in TRAIN for word in note.text.replace(".", " .").split()})
    ids = {word: number for number, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *words])}
    tokenizer = Tokenizer(models.WordLevel(ids, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(16)
    encoder = tmp_path / "encoder"
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(encoder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 32, "max_position_embeddings": 128}
    config = BertConfig(vocab_size=len(ids), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(encoder)

    recipe = CodeRecipe("transformer", encoder=str(encoder), epochs=8)
    report = train_coder(TRAIN, DEV, small_system(), tmp_path / "model", recipe)
    assert report.figures["MAP"] > report.baseline["MAP"] + 0.2
    shutil.rmtree(encoder)
    coder = load_coder(tmp_path / "model", small_system())
    assert evidence_of(coder, "Dorme bem. " * 300 + "Tem febre", "780.60") == ["Tem febre"]
    assert np.isfinite(coder.score([Note("empty", "")]).matrix).all()
