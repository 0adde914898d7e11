"""What is read of a rendered page, as it stands and as it is scrolled."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import app, render_all
from tests.web import Reply

pytestmark = pytest.mark.usefixtures("chromium")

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
