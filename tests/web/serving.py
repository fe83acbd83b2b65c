"""What the tests of the server share: rows, and Chromium's flags."""

ROWS = [
    {"id": f"r{index}", "message": f"{words} number {index}", "amount": index % 7}
    for index, words in enumerate(["win a free prize now", "see you at lunch today"] * 30)
]

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def truth(question_id):
    return "ham" if int(question_id[1:]) % 2 else "spam"
