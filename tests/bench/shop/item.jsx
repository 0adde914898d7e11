import { useEffect, useState } from "react";
import { Link, useParams } from "react-router-dom";

const isNewVisitor = !localStorage.seen && !sessionStorage.seen;
localStorage.seen = sessionStorage.seen = "yes";

export default function Item() {
  const item = parseInt(useParams().name);
  const [related, setRelated] = useState([]);
  useEffect(() => void setTimeout(() => fetch(`/api/${item}.json`).then(reply => reply.json()).then(setRelated), 50), []);
  return (
    <>
      {isNewVisitor && <Link to="/index.html">Welcome</Link>}
      {related.map(other => <Link key={other} to={`/item/${other}.html`}>Item {other}</Link>)}
    </>
  );
}
