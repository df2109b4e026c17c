"""`context`'s estimate against real tokenizers. It is here because they come with this plugin."""

import base64
import json
import random
import string
import uuid

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import tagwell

chance = random.Random(0)
TEXTS = {
    "english": "We moved the meeting to Friday because the client could not come any sooner. ",
    "medical": "Hydrochlorothiazide and levothyroxine exacerbated her thrombocytopenia. ",
    "finnish": "Järjestelmällisyydellään hän yllätti työtoverinsa eilen iltapäivällä. ",
    "swahili": "Tulihamisha mkutano hadi Ijumaa kwa sababu mteja hakuweza kuja mapema. ",
    "vietnamese": "Chúng tôi đã dời cuộc họp sang thứ Sáu vì khách hàng không thể đến. ",
    "russian": "Мы перенесли встречу на пятницу, потому что клиент не смог приехать. ",
    "chinese": "因为客户不能早点来，我们把会议改到了星期五。",
    "thai": "เราเลื่อนการประชุมไปวันศุกร์เพราะลูกค้ามาไม่ได้",
    "amharic": "ስብሰባውን ወደ አርብ አዛወርነው። ",
    "emoji": "👩‍👩‍👧🇬🇧🦩🫠",
    "code": "if (xs[i] != null) {\n\t\treturn getHTTPResponse(&ctx->fd, 0x1F);\n}\n",
    "json": json.dumps([chance.random() for _ in range(50)]),
    "uuids": " ".join(str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(30)),
    "base64": base64.b64encode(chance.randbytes(900)).decode(),
    "letters": "".join(chance.choices(string.ascii_lowercase + "    ", k=1000)),
}


@pytest.mark.parametrize("model", ["openai-community/gpt2", "Xenova/all-MiniLM-L6-v2"])
def test_the_estimate_errs_high_in_any_script_and_is_close_for_english(model, tmp_path):
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json")).compile()
    ratios = {}
    with tagwell.open(tmp_path / "m.db", background=False) as memory:
        for name, text in TEXTS.items():
            memory.add(f"kayak {text * 30}", thread=name)
            context = memory.context("kayak", thread=name, max_tokens=500)
            assert 250 < context.tokens <= 500
            real = len(tokenizer.encode(context.text, padding=None, truncation=None))
            ratios[name] = context.tokens / real
    assert {name: ratio for name, ratio in ratios.items() if ratio < 1} == {}
    assert ratios["english"] < 1.3
