import readWorkbook from "read-excel-file/node";
import { InputError } from "../../../runtime/errors.js";
import { LIMITS, tooLarge } from "../limits.js";
import { type Input, wholeDocument } from "./input.js";
import { rowOf, type Sheet } from "./sheet.js";

export async function excelSheets(input: Input): Promise<Sheet[]> {
  const zip = await wholeDocument(input.chunks(), input.name);
  const limit = Math.min(input.maxBytes, LIMITS.documentBytes);
  if (unpackedSize(zip) > limit) throw tooLarge(input.name, limit, "Save it as CSV.");
  // Long numbers stay as stored, so that an id keeps every digit or shows that Excel has rounded it.
  const parseNumber = (text: string): string => (Number(text) >= 1e15 ? text : String(Number(text)));
  const sheets = await readWorkbook(zip, { parseNumber }).catch((cause: unknown) => {
    const wayOut = "Unzip it if it is an archive, or save it again as .xlsx or CSV.";
    throw new InputError(`${input.name} is not a readable Excel workbook. ${wayOut}`, { cause });
  });
  return sheets.map(({ sheet, data }) => ({
    format: "Excel",
    name: sheet,
    unit: "row",
    scan: async (visit) => void data.some((cells, index) => visit(rowOf(cells.map(cellText), index + 1))),
  }));
}

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  // Excel stores fractions of a day, so 09:00:00 can come back a millisecond short.
  const time = new Date(Math.round(cell.getTime() / 1000) * 1000).toJSON() ?? "";
  return time.replace(/(T00:00:00)?\.000Z$/, "");
}

/** The sum of the sizes in a zip archive's central directory (APPNOTE 4.3.12 and 4.3.16); 0 if it has none. */
function unpackedSize(zip: Buffer): number {
  const end = zip.subarray(0, -18).lastIndexOf("PK\x05\x06");
  let size = 0;
  for (let at = end < 0 ? zip.length : zip.readUInt32LE(end + 16); at + 46 <= end;) {
    if (zip.toString("latin1", at, at + 4) !== "PK\x01\x02") break;
    size += zip.readUInt32LE(at + 24);
    at += 46 + zip.readUInt16LE(at + 28) + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return size;
}
