"""hashcat recovers passwords that Python has just hashed, and no others."""

import base64
import ctypes
import hashlib
from collections.abc import Callable

from application import ApplicationTest

WORDS = [f"word{number:04}" for number in range(3000)]
SALT = b"some salt"


def digest(algorithm: str) -> Callable[[str], str]:
    return lambda password: hashlib.new(algorithm, password.encode()).hexdigest()


def pbkdf2_sha256(password: str) -> str:
    key = hashlib.pbkdf2_hmac("sha256", password.encode(), SALT, 100)
    return f"sha256:100:{base64.b64encode(SALT).decode()}:{base64.b64encode(key).decode()}"


def bcrypt(password: str) -> str:
    crypt = ctypes.CDLL("libcrypt.so.1").crypt
    crypt.restype = ctypes.c_char_p
    return crypt(password.encode(), b"$2b$04$abcdefghijklmnopqrstuu").decode()


class Hashcat(ApplicationTest):
    def recover(
        self,
        hash_of: Callable[[str], str],
        passwords: list[str],
        arguments: str,
        runs: list[str],
    ) -> None:
        (self.folder / "words").write_text("\n".join(WORDS) + "\n")
        # No attack reaches the last one, so each runs to its end, where hashcat exits with 1.
        hashes = [hash_of(password) for password in (*passwords, "out of reach")]
        (self.folder / "hashes").write_text("\n".join(hashes) + "\n")
        command = f"hashcat --quiet --potfile-disable --outfile found hashes {arguments}"
        script = f"set -f; {command}; test $? = 1"
        self.launch("sh", "-c", script, runs=runs, cwd=self.folder, XDG_DATA_HOME=self.folder)
        found = (self.folder / "found").read_text().splitlines()
        self.assertCountEqual(found, [f"{hash_of(word)}:{word}" for word in passwords])

    def test_md5_by_a_mask(self) -> None:
        passwords = ["aaa00", "cat42", "qxj17", "zzz99"]
        self.recover(digest("md5"), passwords, "-m 0 -a 3 -O ?l?l?l?d?d", ["m00000_m04"])

    def test_sha1_by_words_and_rules(self) -> None:
        (self.folder / "rules").write_text(":\nu\nr\nc $!\n")
        passwords = ["word0000", "WORD1234", "9992drow", "Word0777!"]
        self.recover(digest("sha1"), passwords, "-m 100 -a 0 -r rules words", ["m00100_mxx"])

    def test_sha512_by_pairs_of_words(self) -> None:
        (self.folder / "endings").write_text("-one\n-two\n-three\n")
        passwords = ["word0000-one", "word1500-two", "word2999-three"]
        self.recover(digest("sha512"), passwords, "-m 1700 -a 1 -O words endings", ["m01700_m04"])

    def test_pbkdf2_which_keeps_its_state_between_launches(self) -> None:
        passwords = ["word0000", "word1501", "word2999"]
        self.recover(pbkdf2_sha256, passwords, "-m 10900 -a 0 words", ["m10900_loop"])

    def test_bcrypt_which_keeps_its_tables_in_local_memory(self) -> None:
        self.recover(bcrypt, ["pin00", "pin57", "pin99"], "-m 3200 -a 3 pin?d?d", ["m03200_loop"])
