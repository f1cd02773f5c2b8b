/** What identifies a customer: the id itself, but an email address in any letter case is one customer. */
export function customerKey(id: string): string {
  return id.includes("@") ? id.toLowerCase() : id;
}

/** Orders ids with their runs of digits read as numbers (`#9` before `#10`), the same in every locale. */
export function compareIds(a: string, b: string): number {
  const [left, right] = [sortKey(a), sortKey(b)];
  if (left !== right) return left < right ? -1 : 1;
  return a < b ? -1 : Number(a > b);
}

/** Puts each number's length before it, so that plain text order is numeric order. */
function sortKey(id: string): string {
  return id.replace(/0*(\d+)/g, (_, digits: string) => String(digits.length).padStart(4, "0") + digits);
}
