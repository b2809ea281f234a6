import type { LuaApi } from 'wasmoon-lua5.1';
import { isRecord } from '../../../core/objects/json.js';

const [NIL, BOOLEAN, NUMBER, STRING, TABLE] = [0, 1, 3, 4, 5];
const MAX_DEPTH = 64;
/** Tables may share members, so a small table can expand to a huge JSON value. */
const MAX_VALUES = 100_000;
const MAX_TEXT_LENGTH = 4 * 1024 * 1024;

/** Moves JSON values to and from a Lua stack. The library's own conversion cannot tell `[]` from `{}`. */
export class JsonConverter {
  /** Tables that came in empty, by address. They go out as they came; any other empty table counts as nil. */
  readonly #empty = new Map<number, object>();
  #count = 0;
  #textLength = 0;

  constructor(private readonly api: LuaApi) {}

  push(state: number, value: unknown, depth = 0): void {
    const { api } = this;
    // A script's input holds its result one level down.
    if (depth > MAX_DEPTH + 1) throw new Error(`a value is nested more than ${MAX_DEPTH} deep`);
    api.lua_checkstack(state, 3);
    if (typeof value === 'string') api.lua_pushstring(state, value);
    else if (typeof value === 'number') api.lua_pushnumber(state, value);
    else if (typeof value === 'boolean') api.lua_pushboolean(state, Number(value));
    else if (Array.isArray(value) || isRecord(value)) this.#pushTable(state, value, depth);
    else api.lua_pushnil(state);
  }

  /** The value on top of the stack. */
  read(state: number): unknown {
    this.#count = this.#textLength = 0;
    return this.#read(state, 0);
  }

  #pushTable(state: number, value: unknown[] | Record<string, unknown>, depth: number): void {
    const { api } = this;
    const entries = Array.isArray(value)
      ? value.map((item, index) => [index + 1, item] as const)
      : Object.entries(value);
    api.lua_createtable(state, 0, 0);
    if (entries.length === 0) this.#empty.set(api.lua_topointer(state, -1), value);
    for (const [key, member] of entries) {
      this.push(state, key);
      this.push(state, member, depth + 1);
      api.lua_rawset(state, -3);
    }
  }

  #read(state: number, depth: number): unknown {
    const { api } = this;
    if (depth > MAX_DEPTH || ++this.#count > MAX_VALUES)
      throw new Error(`a table is nested more than ${MAX_DEPTH} deep, or has more than ${MAX_VALUES} values`);
    const type: number = api.lua_type(state, -1);
    if (type === NIL) return undefined;
    if (type === BOOLEAN) return api.lua_toboolean(state, -1) !== 0;
    if (type === STRING) return this.#readString(state);
    if (type === TABLE) return this.#readTable(state, depth);
    const number = type === NUMBER ? api.lua_tonumber(state, -1) : NaN;
    if (Number.isFinite(number)) return number;
    const what = type === NUMBER ? 'number that is not finite' : api.lua_typename(state, type);
    throw new Error(`a ${what} has no JSON form`);
  }

  #readString(state: number): string {
    const text = this.api.lua_tolstring(state, -1, null);
    if ((this.#textLength += text.length) > MAX_TEXT_LENGTH) throw new Error('a value has more than 4 MiB of text');
    return text;
  }

  #readTable(state: number, depth: number): unknown {
    const { api } = this;
    const entries = new Map<unknown, unknown>();
    api.lua_checkstack(state, 3);
    api.lua_pushnil(state);
    while (api.lua_next(state, -2) !== 0) {
      const value = this.#read(state, depth + 1);
      api.lua_pop(state, 1);
      entries.set(this.#read(state, depth + 1), value);
    }
    const keys = [...entries.keys()];
    if (keys.length === 0) return this.#empty.get(api.lua_topointer(state, -1));
    if (keys.every((key) => typeof key === 'string'))
      return Object.fromEntries(keys.sort().map((key) => [key, entries.get(key)]));
    if (keys.every((_, index) => entries.has(index + 1))) return keys.map((_, index) => entries.get(index + 1) ?? null);
    throw new Error('a table has holes, or mixes names with positions');
  }
}
