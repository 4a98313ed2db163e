from base64 import b64encode
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.models import MASK, Masker

mask = Masker().code
NOISE = "a8Zk3Qw9Xr2Lm7Vb4Nc6Ty1Up5Hs0Jd8Fg3E"
BODY = [b64encode(Random(seed).randbytes(size)).decode() for seed, size in enumerate((48, 48, 10))]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        *(("use('@')", prefix + NOISE) for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "glpat-", "hf_")),
        ("id: @", "AKIA" + NOISE[:16].upper()),
        ("curl -H 'Authorization: Bearer @'", NOISE),
        ('password = "@"', "hunter2"),
        ('password = "@"', "correcthorse"),
        ('DB_PASSWORD: str = "@"', "s3cr3t!pass"),
        ('{"clientSecret": "@", "id": 1}', NOISE),
        ('apiKey := "@"', NOISE),
        ("env['AUTH_TOKEN'] = '@'", NOISE),
        ("export DB_PASSWORD=@", "hunter22"),
        ("  password: @", "x9$Kq2!zP"),
        ("AWS_SECRET_ACCESS_KEY=@", f"{NOISE}/a+b"),
        ("Server=db;Password=@;Pooling=true", "x9Kq2zP77"),
    ],
)
def test_a_secret_is_masked(line, secret):
    assert mask(line.replace("@", secret)) == line.replace("@", MASK)


def test_a_password_in_a_url_is_masked():
    assert (
        mask("redis://:p@ss@cache:6379/0 or ftp://me:pw@host")
        == f"redis://:{MASK}@cache:6379/0 or ftp://me:{MASK}@host"
    )


@pytest.mark.parametrize(
    "line",
    [
        "password = request.form['password']",
        "password = hashed_password2",
        "connect(password=password, token=access_token)",
        'if token == "identifier":',
        'token = "END_OF_FILE"',
        'pad_token = "<|endoftext|>"',
        'PASSWORD = "new_password"',
        'password = "${DB_PASSWORD}"',
        'password = "Enter your password"',
        "password: SecretString",
        "token: Uint8Array;",
        "max_token = 100000000",
        "token = position+1",
        'url = f"postgres://{user}:{password}@{host}/db"',
        "http://localhost:8080/a@b",
        'class="sk-fading-circle-spinner-large"',
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        f'if line == "{BEGIN}":\n    parse_the_private_key_block(line)',
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert mask(line) == line


def test_a_private_key_on_one_line_is_masked():
    assert mask("\\n".join([BEGIN, *BODY, END])) == "\\n".join([BEGIN, MASK, MASK, MASK, END])


@pytest.mark.parametrize("between", ["\n", "\n    ", '\\n" +\n  "'])
@pytest.mark.parametrize("start", [[BEGIN], []])
def test_a_private_key_is_masked_even_from_its_middle(between, start):
    text = between.join([*start, *BODY, END])
    assert mask(text) == between.join([*start, MASK, MASK, MASK, END])


def test_our_own_key_is_masked_unless_it_is_a_stand_in():
    assert Masker(["0123456789abcdef", "ollama"]).code("ollama 0123456789abcdef") == f"ollama {MASK}"


@given(st.lists(st.sampled_from([BEGIN, END, *BODY, NOISE, "password", "=", ": ", '"', "\n", "\\n", "://a:", "@b"])))
def test_lines_are_never_added_or_removed(pieces):
    text = "".join(pieces)
    assert mask(text).count("\n") == text.count("\n")
