/** What identifies a customer: the id itself, but an email address in any letter case is one customer. */
export function customerKey(id: string): string {
  return id.includes("@") ? id.toLowerCase() : id;
}

/** Orders ids with their runs of digits read as numbers (`#9` before `#10`), the same in every locale. */
export function compareIds(a: string, b: string): number {
  let i = 0;
  const shorter = Math.min(a.length, b.length);
  while (i < shorter && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  while (i > 0 && isDigit(a, i - 1)) i--;
  let j = i;
  while (i < a.length && j < b.length) {
    let digits = 1;
    if (isDigit(a, i) && isDigit(b, j)) {
      while (a[i] === "0") i++;
      while (b[j] === "0") j++;
      digits = digitsAt(a, i);
      const longer = digits - digitsAt(b, j);
      if (longer) return longer;
    }
    for (; digits > 0; digits--) {
      const difference = a.charCodeAt(i++) - b.charCodeAt(j++);
      if (difference) return difference;
    }
  }
  return a.length - i - (b.length - j) || (a < b ? -1 : Number(a > b));
}

function isDigit(text: string, at: number): boolean {
  return at < text.length && text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57;
}

function digitsAt(text: string, start: number): number {
  let end = start;
  while (isDigit(text, end)) end++;
  return end - start;
}
