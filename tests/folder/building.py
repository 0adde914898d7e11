from pathlib import Path

BASE = "https://docs.test/proj/"


def build(files, folder="public"):
    """Write the files, each HTML one unlike any other."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}<!-- {name!a} -->" if name.endswith(".html") else text, "utf-8")
    return Path(folder)


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>\n' for href in hrefs)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>\n" for url in urls) + "</urlset>"
