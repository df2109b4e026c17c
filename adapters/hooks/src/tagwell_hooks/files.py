"""A client's settings file, in JSON or TOML. What we do not change in it stays as it is."""

import codecs
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import tomlkit

import tagwell


class SettingsFile:
    """Reading raises `InputError` unless we can safely edit it. `values` is for editing."""

    def __init__(self, path: Path) -> None:
        self.path, self._is_toml = path, path.suffix == ".toml"
        try:
            self._original = path.read_bytes() if path.exists() else b""
            self.values: dict[str, Any] = self._parsed()
        except OSError as error:
            raise tagwell.InputError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            language = "TOML" if self._is_toml else "JSON"
            raise self.refusal(f"it is not valid {language} in UTF-8 ({error})") from None
        if not isinstance(self.values, dict):
            raise self.refusal("it is not a JSON object")

    def table(self, *keys: str) -> dict[str, Any]:
        """The object under these keys. If there is none, an empty one that is not in the file."""
        table = self.values
        for key in keys:
            if not isinstance(table := table.get(key, {}), dict):
                raise self.refusal(f'"{key}" is not an object')
        return table

    def set(self, *keys: str, value: object) -> None:
        table = self.values
        for key in keys[:-1]:
            if key not in table:
                table[key] = tomlkit.table(is_super_table=True) if self._is_toml else {}
            table = table[key]
        table[keys[-1]] = value

    def remove(self, *keys: str) -> None:
        """Remove an entry, and each object that is then empty."""
        del self.table(*keys[:-1])[keys[-1]]
        if len(keys) > 1 and not self.table(*keys[:-1]) and keys[-2] in self.table(*keys[:-2]):
            self.remove(*keys[:-1])

    def save(self) -> bool:
        """Replace the file in one step, keeping its layout, its permissions and any link to it.

        Returns whether there was a change to save.
        """
        if self.values == self._parsed():
            return False
        target = self.path.resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                new = Path(folder, target.name)
                # A new file is private, because a store's URL can hold a password.
                new.touch(mode=0o600)
                new.write_bytes(content := self._content())
                if target.exists():
                    shutil.copymode(target, new)
                new.replace(target)
        except OSError as error:
            raise tagwell.InputError(f"cannot write {self.path}: {error.strerror}") from None
        self._original = content
        return True

    def refusal(self, cause: str) -> tagwell.InputError:
        return tagwell.InputError(f"{self.path} was left as it is, because {cause}")

    def _parsed(self) -> Any:
        text = self._original.decode("utf-8-sig")
        return tomlkit.parse(text) if self._is_toml else json.loads(text.strip() or "{}")

    def _content(self) -> bytes:
        if self._is_toml:
            text = tomlkit.dumps(self.values).replace("\r\n", "\n")
        else:
            indent = re.search(rb"\n([ \t]+)", self._original)
            text = json.dumps(
                self.values, indent=indent[1].decode() if indent else 2, ensure_ascii=False
            )
        content = f"{text.rstrip()}\n".encode(errors="backslashreplace")
        if b"\r\n" in self._original:
            content = content.replace(b"\n", b"\r\n")
        return codecs.BOM_UTF8 + content if self._original.startswith(codecs.BOM_UTF8) else content
