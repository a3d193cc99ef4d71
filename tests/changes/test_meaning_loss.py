"""Edits that change what a note says, and similar edits that do not."""

import random
import time

import pytest

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import losses
from jupyter_mindlake.notes import wiki
from tests.changes.bench import FILLER, apply_anyway
from tests.support.files import code, markdown, notebook, write

TABLE = "| Arm | Dose (mg) | n |\n|---|---|---|\n| A | 5 | 12 |\n| B | 10 | 14 |"


def find_warnings(old, new, path="n.md"):
    return " ".join(losses(Content(path, old.encode()), Content(path, new.encode())))


def find_warnings_in_long_note(old, new):
    return find_warnings(*(f"{FILLER}\n{text}\n\n{FILLER}" for text in (old, new)))


def generate_sentences(count, seed=0, vocabulary_size=500):
    generator = random.Random(seed)
    words = [f"word{index}" for index in range(vocabulary_size)]
    return [" ".join(generator.choices(words, k=10)) + "." for _ in range(count)]


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("Give {} daily.", "2.5 mg", "25 mg"),
        ("Give {} daily.", "2.5 mg", "2.5 g"),
        ("Give {} daily.", "2.5mg", "2.5g"),
        ("```{{warning}}\nGive {} daily.\n```", "2.5 mg", "25 mg"),
        ("!!! warning\n\n    Give {} daily.", "2.5 mg", "25 mg"),
        ("Give {} daily.", "2 mg/kg", "2 mg/g"),
        ("Give {} daily.", "two tablets", "three tablets"),
        ("Give **{}** mg daily.", "2.5", "25"),
        ("Use {} of salt.", "5 mM", "5 mm"),
        ("Use {} of salt.", "5 µg", "5 mg"),
        ("Use {} cup.", "1/2", "1/4"),
        ("Use {} cup.", "½", "¼"),
        ("Wait {}.", "5 minutes", "5 hours"),
        ("Store at {}.", "-20 °C", "20 °C"),
        ("Store at {}.", "20 °C", "20 °F"),
        ("The change was {}.", "+3", "−3"),
        ("We found p {}.", "< 0.05", "> 0.05"),
        ("We found p {}.", "≤ 0.05", "= 0.05"),
        ("Take {} tablets.", "at least 2", "at most 2"),
        ("It grew by {}.", "5%", "5"),
        ("It cost {}.", "$40", "€40"),
        ("It cost {}.", "$4 million", "$4 billion"),
        ("The rate is {}.", "1e-3", "1e-4"),
        ("The rate is ${}$.", "10^{-3", "10^{3"),
        ("It weighs {} kg.", "1,500", "1.500"),
        ("It needs Python {} to run.", "3.10", "3.1"),
        ("It is due on {}.", "2027-03-04", "2027-04-03"),
        ("It is due on {}.", "3 May", "3 June"),
        ("See [the {} trial](a.md).", "5 mg", "50 mg"),
        ("Give 5 mg at first. Give {} later. The limit is 50 mg.", "5 mg", "50 mg"),
        ("- [ ] Order {} beans", "20", "200"),
        ("> Give {} daily.", "2 mg", "3 mg"),
        ("1. Mix.\n\n   ```\n   mix()\n   ```\n\n    Add {} of salt.", "2 g", "3 g"),
        ("<table><tr><td>{}</td></tr></table>", "0.91", "0.19"),
        ("## Dose of {}", "2.5 mg", "25 mg"),
        (TABLE.replace("12", "{}"), "12", "21"),
        (TABLE.replace("(mg)", "{}"), "(mg)", "(g)"),
        ("每天服用{}。", "2.5毫克", "25毫克"),
        ("每天服用{}。", "5毫克", "5克"),
        ("每天服用{}。", "两片", "三片"),
        ("温度为{}左右。", "-5度", "5度"),
        ("毎日{}を飲む。", "５mg", "５０mg"),
    ],
)
def test_a_changed_figure_is_quoted(template, old, new):
    warning = find_warnings_in_long_note(template.format(old), template.format(new))
    old_quote, _, new_quote = warning.partition("” to “")
    assert old_quote.startswith("Changes the figure")
    assert old.lstrip("+")[:4] in old_quote
    assert new.removeprefix("= ")[:4] in new_quote


@pytest.mark.parametrize(
    "template",
    [
        "Ada took {} mg and Bob took {} mg.",
        "Ada took {} mg. Bob took {} mg.",
        "| Ada | {} |\n| Bob | {} |",
        "| Ada | {} | {} |",
        "## Ada\n\nDose: {} mg\n\n## Bob\n\nDose: {} mg",
        "Ada:\n\n- Dose: {} mg\n\nBob:\n\n- Dose: {} mg",
        "- Ada\n  - Dose: {} mg\n- Bob\n  - Dose: {} mg",
    ],
)
@pytest.mark.parametrize("name", ["Ada", "Today Ada"])
def test_swapped_figures_are_a_change(template, name):
    new = template.format(10, 5).replace("Ada took", f"{name} took")
    assert "Changes the figure" in find_warnings_in_long_note(template.format(5, 10), new)


@pytest.mark.parametrize(
    ("old", "new", "quote"),
    [
        ("Give 5 mg daily.", "Give it daily.", "Give 5 mg daily"),
        ("Give 5 mg daily. The limit is 5 mg.", "The limit is 5 mg.", "Give 5 mg daily"),
        (TABLE, TABLE.rpartition("\n")[0], "B | 10 | 14"),
    ],
)
def test_a_removed_figure_is_quoted(old, new, quote):
    assert find_warnings_in_long_note(old, new) == f"Removes the figure “{quote}”."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The drug is not safe.", "The drug is safe."),
        ("The drug is **not** safe.", "The drug is safe."),
        ("The drug is not safe.", "The drug is now safe."),
        ("The drug is unsafe.", "The drug is safe."),
        ("The sum is non-zero.", "The sum is zero."),
        ("It does not converge.", "It converges."),
        ("It doesn't converge.", "It does converge."),
        ("We can't ship.", "We can ship."),
        ("We cannot ship.", "We can ship."),
        ("We won’t ship.", "We will ship."),
        ("Never mix them.", "Always mix them."),
        ("Do not mix them.", "Mix them."),
        ("There is no effect.", "There is an effect."),
        ("It is no longer used.", "It is still used."),
        ("Take it without food.", "Take it with food."),
        ("None of the runs failed.", "One of the runs failed."),
        ("Ada agreed, but Bob did not.", "Ada agreed, but Bob did."),
        ("A is not stable and B is fast.", "A is stable and B is not fast."),
        ("A is not stable. B is stable.", "A is stable. B is not stable."),
        ("It is not safe.", "It is safe. We do not know why."),
        ("Is it safe? No.", "Is it safe? Yes."),
        ("| Ada | no |", "| Ada | yes |"),
        ("Ada is higher than Bob.", "Ada is lower than Bob."),
        ("We found that a < b here.", "We found that a > b here."),
        ("Das ist nicht sicher.", "Das ist sicher."),
        ("这个药不安全。", "这个药安全。"),
        ("我们没有发现问题。", "我们发现问题。"),
        ("この薬は使えません。", "この薬は使えます。"),
        ("この薬は安全ではない。", "この薬は安全である。"),
        ("이 약은 효과가 없다.", "이 약은 효과가 있다."),
    ],
)
def test_a_reversal_is_found_in_both_directions(first, second):
    assert "Reverses the statement" in find_warnings_in_long_note(first, second)
    assert "Reverses the statement" in find_warnings_in_long_note(second, first)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("```\nrate = 5\nif not x: pass\n```", "```\nrate = 6\nif x: pass\n```"),
        ("Code:\n\n    rate = 5", "Code:\n\n    rate = 6"),
        ("> ```\n> rate = 5\n> ```", "> ```\n> rate = 6\n> ```"),
        ("Set `rate = 5` and `not x`.", "Set `rate = 6` and `x`."),
        ("Set <code>5</code> here.", "Set <code>6</code> here."),
        ("Set it to 5 here.", "Set it to `5` here."),
        ("rate = 5", "```\nrate = 5\n```"),
        ("See [it](runs/5.md) and [[run 5]].", "See [it](runs/6.md) and [[run 6]]."),
        ("See https://example.com/5 now.", "See https://example.com/6 now."),
        ("[a]: https://example.com/5", "[a]: https://example.com/6"),
        ('<img src="a.png" width="200">', '<img src="a.png" width="300">'),
        ("As shown.[^1]", "As shown.[^2]"),
        ("1. Mix\n2. Bake", "1. Weigh\n2. Mix\n3. Bake"),
        ("Steps:\n2. Mix\n3. Bake", "Steps:\n3. Mix\n4. Bake"),
        ("1. Mix\n2. Bake", "- Mix\n- Bake"),
        ("## 2. Methods", "## 3. Methods"),
        ("Give 5 mg, but do not\nrepeat it.", "Give 5\nmg, but do\nnot repeat it."),
        ("It rose to\n25. Then it fell.", "It rose to 25. Then it fell."),
        ("Give 5 mg.\n\nDo not give 10 mg.", "Do not give 10 mg.\n\nGive 5 mg."),
        ("# A\n\nGive 5 mg.\n\n# B\n\nRest.", "# A\n\n# B\n\nRest.\n\nGive 5 mg."),
        ("| 1 | 0.5 |\n| 2 | 0.7 |", "| 2 | 0.7 |\n| 1 | 0.5 |"),
        ("Ada took 5 mg and Bob took 10 mg.", "Bob took 10 mg and Ada took 5 mg."),
        ("Ada took 5 mg, and Bob did not eat.", "Ada took 5 mg. Bob did not eat."),
        ("In 2020 we ran 5 tests.", "We ran 5 tests in 2020."),
        ("Ada: 5, Bob: 10.", "| Name | n |\n|---|---|\n| Ada | 5 |\n| Bob | 10 |"),
        ("We do not know.", "We don't know."),
        ("We can not know.", "We cannot know."),
        ("We dont know.", "We don't know."),
        ("We do nto know.", "We do not know."),
        ("We nevr know.", "We never know."),
        ("We do not not know.", "We do not know."),
        ("It is not stabel.", "It is not stable."),
        ("It is not safe.", "It is unsafe."),
        ("We do not have any data.", "We have no data."),
        ("We saw 1,000 rows.", "We saw 1000 rows."),
        ("We saw 3 rows.", "We saw three rows."),
        ("Give 2.50mg for 5 minutes.", "Give 2.5 mg for 5 min."),
        ("It grew 5 percent in 5-10 days.", "It grew 5% in 5–10 days."),
        ("We saw 5 resluts.", "We saw 5 results."),
        ("We wait 5 mintues.", "We wait 5 minutes."),
        ("We tried 5 and 10.", "We tried 2, 5 and 10."),
        ("We ship.", "We ship. We do not wait 5 days."),
        ("We ship today.", "We ship today, but not to Oslo."),
        ("- [ ] Order 20 beans", "- [x] Order 20 beans"),
        ("Use a 3x3 grid in 3d.", "Use a 3 × 3 grid in 3D."),
        ("It is 5x slower.", "It is five times slower."),
        ("Count non-zero rows.", "Count nonzero rows."),
        ("We ask if it works or not.", "We ask if it works."),
        ("It rose to 25. Then it fell.", "It rose to\n25. Then it fell."),
        ("Use non linear scales.", "Use non-linear scales."),
        ("It is in commit 745f47d1 now.", "It is in commit 12ab9c03 now."),
        ("煮 30min，加 5g 盐。", "煮 30 分钟，加 5 克盐。"),
        ("这是一道家常菜。", "见预览图-1。"),
        ("1）搅拌\n2）烘烤", "2）搅拌\n3）烘烤"),
        ('![a](a.png){ width="400" }', '![a](a.png){ width="600" }'),
        ("## 五、问题", "## 六、问题"),
        ("| Basics | 3. Sorting |", "| Basics | 4. Sorting |"),
        ("| Basics | [3. Sorting](a.md) |", "| Basics | [4. Sorting](a.md) |"),
        ("这个药很安全。", "这个药非常安全。"),
        ("每天服用5毫克。", "每天服用 5 毫克。"),
    ],
)
def test_an_edit_that_keeps_the_meaning_has_no_warning(old, new):
    assert find_warnings_in_long_note(old, new) == ""


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("n.py", "rate = 0.1", "rate = 5"),
        ("n.md", "We do not know.", "We don't know."),
        ("n.md", "We saw 1,000 rows.", "We saw 1000 rows."),
        ("n.md", "1. Mix\n3. Bake", "1. Mix\n2. Bake"),
    ],
)
def test_a_very_short_note_has_no_warning_either(path, old, new):
    assert find_warnings(old, new, path) == ""


def test_only_a_page_that_the_wiki_maintains_takes_a_correction_without_a_warning():
    note = f"{FILLER}\nThe fee is 5 euros.\n"
    page = f"---\nmindlake: {wiki.mark_of('page')}\n---\n{note}"
    assert find_warnings(page, page.replace("is 5", "is 6"), "wiki/Fee.md") == ""
    assert "Removes the figure" in find_warnings(page, page.replace("is 5", "is in"), "wiki/Fee.md")
    for text, path in ((note, "wiki/Fee.md"), (page, "Fee.md")):
        assert "Changes the figure" in find_warnings(text, text.replace("is 5", "is 6"), path)


def test_front_matter_is_checked_except_for_bookkeeping():
    note = f"---\nupdated: 2027-01-01\ndose: 5 mg\n---\n{FILLER}"
    assert find_warnings(note, note.replace("2027-01-01", "2027-02-03")) == ""
    assert "“dose: 5 mg” to “dose: 6 mg”" in find_warnings(note, note.replace("5 mg", "6 mg"))


@pytest.mark.parametrize(("path", "is_prose"), [("n.txt", True), ("n.vtt", True), ("n.py", False)])
def test_text_files_are_prose_and_scripts_are_not(path, is_prose):
    warning = find_warnings(f"{FILLER}\n    dose = 5", f"{FILLER}\n    dose = 6", path)
    assert bool(warning) == is_prose


def test_a_figure_needs_approval_in_a_markdown_cell_and_not_in_a_code_cell(bench, root):
    write(root, {"n.ipynb": notebook(markdown(f"{FILLER}\nGive 2.5 mg."), code("dose = 7"))})
    assert bench.edit("n.ipynb", "dose = 7", "dose = 8").outcome == "applied"
    card = bench.edit("n.ipynb", "2.5", "25")
    assert card.outcome == "refused"
    assert "Changes the figure “Give 2.5 mg” to “Give 25 mg”." in card.reason
    bench.new_turn("autonomous", apply_anyway)
    assert bench.edit("n.ipynb", "2.5", "25").outcome == "applied"


def test_a_warning_quotes_no_locked_cell_and_no_credential():
    key = "sk-ant-" + "A1b2" * 8
    old, new = (
        notebook(
            markdown(f"{FILLER}\nUse {key} {count} times."),
            markdown(f"Salary {count}", metadata={"tags": ["locked"]}),
        )
        for count in (5, 6)
    )
    warning = find_warnings(old, new, "n.ipynb")
    assert "6 times" in warning
    assert "Salary" not in warning
    assert "A1b2" not in warning


@pytest.mark.parametrize("separator", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("vocabulary_size", [60, 5000])
def test_a_long_cut_from_a_long_note_is_a_loss(separator, vocabulary_size):
    sentences = generate_sentences(1000, vocabulary_size=vocabulary_size)
    note, kept = separator.join(sentences), sentences[:500] + sentences[540:]
    assert find_warnings(note, separator.join(kept)).startswith("Removes 400 words, including “")
    unrelated = generate_sentences(40, seed=1, vocabulary_size=vocabulary_size)
    assert "words, including" in find_warnings(note, separator.join(kept + unrelated))
    assert find_warnings(note, separator.join(kept + sentences[500:540])) == ""


def test_a_long_cut_of_code_or_chinese_is_a_loss():
    for path, line in (("n.py", "a{0} = f(b{0}, c, d)\n"), ("n.md", "样品很稳定。\n")):
        lines = [line.format(index) for index in range(2000)]
        assert "Removes 500 words" in find_warnings("".join(lines), "".join(lines[100:]), path)


def test_small_cuts_add_up_within_a_turn(bench, root):
    sentences = generate_sentences(1000)
    write(root, {"n.md": "\n".join(sentences)})
    cuts = ["\n".join(sentences[start : start + 4]) for start in (100, 300, 500)]
    assert [bench.edit("n.md", cut, "").outcome for cut in cuts] == ["applied"] * 2 + ["refused"]


@pytest.mark.parametrize("separator", [" ", ". ", " |\n", "\n- "])
def test_cpu_time_is_near_linear_when_every_sentence_changes(separator):
    def measure_cpu_seconds(count):
        sentences = [each.rstrip(".") for each in generate_sentences(count)]
        old = separator.join(f"{each} is not 5 mg" for each in sentences)
        started = time.process_time()
        warning = find_warnings(old, old.replace("not 5", "6"))
        assert "Reverses" in warning
        assert len(warning) < 2000
        return time.process_time() - started

    assert measure_cpu_seconds(2400) < 24 * measure_cpu_seconds(300)  # quadratic time gives 64


@pytest.mark.parametrize("hidden", ["~~not~~", "<!-- not -->"])
def test_a_negation_that_is_struck_out_or_hidden_is_dropped(hidden):
    old, new = (f"The drug is {word} safe for children." for word in ("not", hidden))
    assert "Reverses" in find_warnings_in_long_note(old, new)
