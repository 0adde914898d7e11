"""What is read of a rendered page, as it stands and as it is scrolled."""

from html import escape

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import TALL, app, render_all
from tests.web import Reply

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]

ROWS = 24
FEED = f"""let n = 0; function more() {{
    for (const end = Math.min(n + 6, {ROWS}); n < end; n++)
        app.insertAdjacentHTML('beforeend', `<a style="display: block; height: 400px" href=/row${{n}}>row</a>`);
}} more();"""
RECYCLES = f"""function draw(at) {{
    app.innerHTML = [0, 1, 2, 3, 4].map(n => n + Math.floor(at / 400)).filter(n => n < {ROWS})
        .map(n => `<a href=/row${{n}}>row</a>`).join('');
}} draw(0);"""
AT_END = "app.onscroll = () => app.scrollTop + app.clientHeight > app.scrollHeight - 50 && more()"


@in_reactor
async def test_links_are_collected_in_whatever_scrolls(serve, caplog):
    watches = "new IntersectionObserver(([at]) => at.isIntersecting && setTimeout(more, 700)).observe(trigger)"
    pages = {
        "/recycled": app(
            RECYCLES + "onscroll = () => { clearTimeout(window.t); t = setTimeout(draw, 200, scrollY) }",
            f"<p style='height: {400 * ROWS}px'>",
        ),
        "/sideways": app(
            RECYCLES + f"app.style.width = '{400 * ROWS + 1300}px';"
            "const pane = document.body; pane.style.overflow = document.documentElement.style.overflow = 'auto';"
            "pane.addEventListener('scroll', () => requestAnimationFrame(() => draw(pane.scrollLeft)))"
        ),
        "/pane": app(FEED + "app.style = 'height: 500px; overflow: auto';" + AT_END),
        "/full-pane": app(FEED + "app.style = 'max-height: 2400px; overflow: auto';" + AT_END),
        "/footer": app(FEED + watches, "<hr id=trigger><footer style='height: 5000px'></footer>"),
        "/moves": app(FEED + "onscroll = () => { more(); history.replaceState(0, '', `/page${n}`) }"),
    }
    links, _ = await render_all(serve, pages, concurrency=3)
    assert links == {path: {f"/row{n}" for n in range(ROWS)} for path in pages}
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_feed_with_no_end_is_named(serve, caplog):
    adds = "app.insertAdjacentHTML('beforeend', `<a style='display: block; height: 99px' href=tel:${n++}>row</a>`)"
    feed = f"let n = 0; onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 20 && {adds}"
    await crawl(serve({"/": app(feed, "<p style='height: 1600px'>")}), render="always", timeout=120)
    assert "may lack links, since its scripts never stopped adding links" in caplog.text


@in_reactor
async def test_the_markup_is_that_of_the_whole_live_page(serve):
    script = """
        document.documentElement.lang = 'fi';
        document.head.append(document.createElement('div'));
        document.head.insertAdjacentHTML('beforeend', '<link rel=canonical href=/original>');
        link('/closed', app.attachShadow({mode: 'closed'}));
    """
    frame = """<iframe srcdoc="<body><script>
        setTimeout(() => document.body.innerHTML = '<a href=/framed>$& x</a>', 4000)</script>"></iframe>"""
    declared = "<div><template shadowrootmode=open><a href=/declared><slot></slot></a></template>Name</div>"
    site = serve({"/": app(script, frame + declared), "*": Reply(type="text/plain")})
    found = await crawl(site, render="always")
    assert found.facts("/", "lang", "canonical") == ("fi", "/original")
    assert set(found.column("links")["/"]) == {"/closed", "/framed", "/declared"}


def frame(markup, more=""):
    return f'<iframe {more} srcdoc="{escape(markup)}"></iframe>'


def drawn_in(pane, position, style):
    """A pane that recycles its rows."""
    return (
        RECYCLES + f"const pane = {pane}; pane.style.cssText = '{style}';"
        f"pane.addEventListener('scroll', () => draw(Math.abs(pane.{position})));"
    )


@in_reactor
async def test_rows_are_found_however_a_list_is_built(serve, caplog):
    wide, tall = f"style='width: {400 * ROWS + 1300}px'", f"style='height: {400 * ROWS + 500}px'"
    small = FEED.replace("400px", "20px")
    pages = {
        "/right-to-left": app(
            drawn_in("box", "scrollLeft", "overflow: auto; direction: rtl; scroll-behavior: smooth"),
            f"<div id=box><hr {wide}></div>",
        ),
        "/chat": app(
            drawn_in("box", "scrollTop", "overflow: auto; height: 500px; display: flex; flex-flow: column-reverse"),
            f"<div id=box><div><div {tall}></div></div></div>",
        ),
        "/own-bar-in-a-shadow-root": app(
            f"const root = box.attachShadow({{mode: 'closed'}}); root.innerHTML = `<div><div {tall}></div></div>`;"
            + drawn_in("root.firstChild", "scrollTop", "overflow: hidden; height: 500px"),
            "<div id=box></div>",
        ),
        "/few-rows": app(RECYCLES + "onscroll = () => draw(scrollY * 4)", f"<p style='height: {100 * ROWS + 1600}px'>"),
        "/short": app(small + "onscroll = more"),
        "/short-and-watched": app(
            small + "new IntersectionObserver(([at]) => at.isIntersecting && more()).observe(end)", "<hr id=end>"
        ),
        "/drops-rows": app(
            FEED + "onscroll = () => { if (scrollY > 700 && n < 24) app.innerHTML = '', more(), scroll(0, 0) }"
        ),
        "/panes-in-rows": app(
            """let shown; (onscroll = () => {
                const row = Math.floor(scrollY / 1400); if (row === shown || row > 2) return;
                shown = row; app.innerHTML = `<div style='position: fixed; width: 400px; overflow: auto'>
                    <hr style='width: 3300px'><p></p></div>`;
                const pane = app.firstChild;
                pane.addEventListener('scroll', () => { pane.lastChild.innerHTML = '';
                    link(`/row${8 * row + Math.floor(pane.scrollLeft / 400)}`, pane.lastChild) })
            })()""",
            "<p style='height: 5000px'>",
        ),
    }
    links, _ = await render_all(serve, pages, concurrency=3)
    assert links == {path: {f"/row{n}" for n in range(ROWS)} for path in pages}
    assert "may lack links" not in caplog.text


@in_reactor
async def test_links_are_found_in_frames_in_shadow_roots_and_after_images(serve):
    adds = "<body><script>document.body.innerHTML = '<a href=fo' + 'und>x</a>'</script>"
    declared = "<div><template shadowrootmode={}><a href=/found>x</a></template></div>".format
    slots = "<p><template shadowrootmode=open><slot><a href=/found>x</a></slot></template></p>"
    late = "<base href=/><body><script>setTimeout(() => document.body.innerHTML = '<a href=found>x</a>', 9000)</script>"
    pages = {
        "/closed": app("", declared("closed")),
        "/closed-and-inert": declared("'closed'"),
        "/declared-later": app(f"setTimeout(() => app.setHTMLUnsafe(`{declared('open')}`), 900)"),
        "/declared-in-a-frame": app("", frame(declared("open"))),
        "/fallback": app("", slots),
        "/blank-frame": app(
            "link('/found', frames[1].document.body) // <iframe>", "<iframe></iframe><iframe></iframe>"
        ),
        "/written-frame": app(
            "frames[0].document.write('<a href=/found>x</a>'); frames[0].document.close()",
            "<iframe src=about:blank></iframe>",
        ),
        "/sandboxed": app("", frame(adds, "sandbox=allow-scripts")),
        "/deep/late-base": app("", f"<a href=tel:1></a>{frame(late)}"),
        "/image": app("", "<img src=/a.png onload=\"link('/found')\">"),
        "/kept": app("", "<a href=/found><img src=/a.png onerror=parentNode.remove()></a>"),
    }
    links, site = await render_all(serve, pages, concurrency=3)
    assert links == {path: {"/found"} for path in pages}
    assert "/a.png" not in site.paths()


@in_reactor
async def test_a_page_that_scrolls_into_the_next_article_stays_itself(serve):
    turns = "document.title = 'Next'; history.replaceState(0, '', '/next'); own.href = '/next'; link('/next')"
    script = f"document.title = 'Own'; onscroll = () => {{ if (scrollY > 3000) {{ onscroll = null; {turns} }} }}"
    markup = "<link id=own rel=canonical href=/>" + app(script, f"<a href=/></a>{TALL}")
    found = await crawl(serve({"/": markup, "*": Reply(type="text/plain")}), render="always")
    assert found.facts("/", "title", "canonical", "links") == ("Own", "/", ["/", "/next"])
