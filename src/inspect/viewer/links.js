// Naming other agents, so that a click goes to them.

import { make } from "./basics.js";
import { game } from "./live.js";
import { trackAt } from "./model.js";
import { withShortIds } from "./words.js";

/** @param {string} address */
export const nameAt = (address) => trackAt(address)?.name ?? game.found.listed.find(([id]) => id === address)?.[1];

/** It is plain text for a group, and for an agent that a file does not hold. @param {string} address */
export function agentLink(address) {
  const name = nameAt(address), leads = name !== undefined || (game.isLive && address.startsWith("#"));
  return leads ? make("button.link", { "data-agent": address, title: `Go to ${name ?? ""} ${address}` }, name ?? address) : address;
}

/** The runtime's own notes write agents as `#7`. In any other text that may mean something else. @param {Line} line @returns {Child[]} */
export function lineText({ kind, name, text, other }) {
  if (other) return [kind === "mail" ? "to " : "from ", agentLink(other), ": ", ...withShortIds(text)];
  if (kind !== "note" || (name !== "perception" && name !== "reservation")) return withShortIds(text);
  return text.split(/(#\d+)/).flatMap((piece, at) => (at % 2 ? [agentLink(piece)] : withShortIds(piece)));
}
