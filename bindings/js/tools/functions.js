// The types of the C functions, from rawops.h.

/** Only a 64-bit integer is a bigint. A pointer has 32 bits. */
function typeOf(declaration) {
  if (declaration.includes("*")) return "number";
  if (/^void\b/.test(declaration)) return "void";
  return /\bu?int64_t\b/.test(declaration) ? "bigint" : "number";
}

export function declareFunctions(header) {
  const code = header.replace(/\/\*.*?\*\//gs, "");
  const functions = [...code.matchAll(/^(?!typedef)([\w *]+?)\b(ro_\w+)\(([^;]*)\);/gm)];

  const lines = functions.map(([, result, name, list]) => {
    const parameters = list === "void" ? [] : list.split(",").map((one) => one.trim());
    const typed = parameters.map((parameter, i) => `a${i}: ${typeOf(parameter)}`);
    return `  _${name}(${typed.join(", ")}): ${typeOf(result)};\n`;
  });
  return `export interface Functions {\n${lines.join("")}}\n`;
}
