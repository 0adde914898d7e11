// A client-rendered shop. Each link needs a lazy chunk, a request, a timer, a scroll or empty storage to appear.
import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes } from "react-router-dom";

const Shelf = lazy(() => import("./shelf.jsx"));
const Item = lazy(() => import("./item.jsx"));
const Home = () => [0, 1, 2, 3].map(shelf => <Link key={shelf} to={`/shelf/${shelf}.html`}>Shelf {shelf}</Link>);

createRoot(document.getElementById("app")).render(
  <BrowserRouter>
    <Suspense fallback="Loading">
      <Routes>
        <Route path="/index.html" element={<Home />} />
        <Route path="/shelf/:name" element={<Shelf />} />
        <Route path="/item/:name" element={<Item />} />
      </Routes>
    </Suspense>
  </BrowserRouter>,
);
