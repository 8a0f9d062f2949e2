"""Files of a model on the Hugging Face hub, all from one commit."""

from pathlib import Path

from symattn.errors import InputError


class Unreachable(InputError):
    """The file is not cached, and the hub could not be asked whether it exists."""


class Repository:
    def __init__(self, name: str, revision: str | None) -> None:
        self._name, self.revision = name, revision

    def fetch(self, file: str) -> Path | None:
        """The file in the cache, or None if the model has none. The first one fixes the commit."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        try:
            path = Path(hf_hub_download(self._name, file, revision=self.revision))
        except Exception as error:  # the hub's client raises those of its HTTP library too
            unreachable = isinstance(error, LocalEntryNotFoundError)
            if isinstance(error, EntryNotFoundError) and not unreachable:
                return None
            cause = str(error).strip().partition("\n")[0]
            raise (Unreachable if unreachable else InputError)(
                f"it is no local file or folder, and the hub did not give {file}: {cause}"
            ) from None
        # The cache keeps a file at snapshots/COMMIT/FILE.
        self.revision = path.parent.name
        return path
