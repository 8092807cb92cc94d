"""Makes archives with Python's own writers."""
import io
import tarfile
import zipfile


def pack(name, members):
    """The bytes of the kind of archive that `name` ends in. `members` maps paths to contents."""
    members = {path: data.encode() if isinstance(data, str) else data
               for path, data in members.items()}
    content = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, data in members.items():
                archive.writestr(path, data)
    else:
        compression = name.partition(".tar")[2].lstrip(".")
        with tarfile.open(fileobj=content, mode="w:" + compression) as archive:
            for path, data in members.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()
