import pytest

from sitemapper.extract.unsafe import is_unsafe, unsafe_targets


@pytest.mark.parametrize(
    "path, text",
    [
        ("/wp-login.php?action=logout&_wpnonce=1a", ""),
        ("/wp-admin/post.php?post=3&action=trash", "Bin"),
        ("/wp-admin/plugins.php?action=activate&_wpnonce=1a", "Activate"),
        ("/doku.php?id=start&do=logout", ""),
        ("/doku.php?id=start&sectok=9f", ""),
        ("/admin/logout/", ""),
        ("/admin/auth/user/1/delete/", ""),
        ("/admin/blog/post/1/delete/", ""),
        ("/users/sign_out", ""),
        ("/Account/LogOff", ""),
        ("/logout.php", ""),
        ("/my-account/customer-logout/", ""),
        ("/wiki/Special:UserLogout", ""),
        ("/index.php?title=Special%3AUserLogout", ""),
        ("/?q=user/logout", ""),
        ("/index.php?route=account/logout", ""),
        ("/index.php?task=user.logout", ""),
        ("/?logout", ""),
        ("/cart?remove_item=4", ""),
        ("/deletePost?id=4", ""),
        ("/blog/logout", "Log out"),
        ("/bye", "Sign out"),
        ("/bye", "Log Out (ada)"),
        ("/tschuess", "Abmelden"),
        ("/p/4/x", "Delete"),
        ("/p?x=4", "Delete draft"),
        ("/item/3/del", ""),
        ("/admin/UserDelete.aspx?id=3", ""),
        ("/comment.php?action=deletecomment", ""),
        ("/logout.do;jsessionid=AB", ""),
        ("/support/logout?next=/", ""),
        ("/session/end", "Log out of all devices"),
        ("/p?x=4", "Move to Trash"),
        ("/admin/articles/my-post/delete/", ""),
        ("/admin/category/delete-category/3", ""),
        ("/news/delete_news.php?id=3", "[x]"),
        ("/admin/news/del/7", ""),
        ("/invoices/7/rm", "Delete invoice"),
        ("/auth/logout_all", ""),
        ("/api/logoutUser", ""),
        ("/edit?__RequestVerificationToken=abc", ""),
    ],
)
def test_links_that_act(path, text):
    assert is_unsafe(f"https://example.com{path}", text)


@pytest.mark.parametrize(
    "path, text",
    [
        ("/how-to-log-out/", "How to log out"),
        ("/blog/logout", "Why logout is hard"),
        ("/2024/05/logout/", "On logging out"),
        ("/logout-best-practices", "Logout best practices"),
        ("/help/leaving", "Sign out"),
        ("/tag/delete/", "delete"),
        ("/sql-delete.html", "DELETE"),
        ("/delete-your-account", "Delete your account in three steps"),
        ("/trash-collection", "Trash collection"),
        ("/products/trash-can?variant=3", "Trash can"),
        ("/costa/del/sol", ""),
        ("/products/eraser/123", "Eraser"),
        ("/shop/remover/42", ""),
        ("/cancellation?lang=en", "Cancellation"),
        ("/draw?mode=eraser", ""),
        ("/?s=logout", "Search"),
        ("/search?q=delete", ""),
        ("/catalog-outlet/", "Catalog outlet"),
        ("/list?page_token=abc&annonce=3", "Next"),
        ("/log?action=deleted", ""),
        ("/docs/admin/delete/", "Deleting"),
        ("/blog/12", "Delete Facebook"),
        ("/blog/delete-facebook?page=2", "2"),
        ("/?action=catalog_outlet", ""),
        ("/login?next=/logout", "Log in"),
    ],
)
def test_pages_about_such_things(path, text):
    assert not is_unsafe(f"https://example.com{path}", text)


def test_a_resource_that_is_also_linked_by_name_is_a_page():
    post, alone, bye = (f"https://example.com/{path}" for path in ("posts/7", "posts/8", "bye"))
    links = [(post, "Show"), (post, "Destroy"), (alone, ""), (alone, "Delete"), (bye, "Ada"), (bye, "Sign out")]
    assert unsafe_targets(links) == [alone, bye]
