import { useEffect, useRef, useState } from "react";
import { Link, useParams } from "react-router-dom";

export default function Shelf() {
  const shelf = parseInt(useParams().name);
  const [items, setItems] = useState([]);
  const end = useRef();
  useEffect(() => {
    if (items.length === 24) return;
    const more = async () => setItems([...items, ...(await (await fetch(`/api/${shelf}-${items.length}.json`)).json())]);
    const observer = new IntersectionObserver(([seen]) => seen.isIntersecting && (observer.disconnect(), more()));
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [items]);
  return (
    <>
      {items.map(item => <p key={item} style={{ height: 250 }}><Link to={`/item/${item}.html`}>Item {item}</Link></p>)}
      <p ref={end}>The end</p>
    </>
  );
}
