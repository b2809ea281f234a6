import { expect } from 'chai';
import { LuaRunner } from '../../../src/controller/external/lua/runner.js';

describe('the Lua runner', () => {
  const runner = new LuaRunner();
  const run = (source, input = {}) => runner.run({ source, input });

  after(() => runner.stop());

  it('is Lua 5.1, with json', async () => {
    const source =
      'return { _VERSION, tostring(100 / 2), math.floor(7.5), json.decode(json.encode({ b = 1, a = { "é" } })), unpack({ string.upper("x") }) }';
    expect(await run(source)).to.deep.equal({ value: ['Lua 5.1', '50', 7, { a: ['é'], b: 1 }, 'X'] });
  });

  it('returns its input unchanged, empty lists and maps included', async () => {
    const input = {
      list: [],
      map: {},
      nested: [{ on: false, text: '"]] .. os.exit() --\n', n: -1.5 }],
      long: 'x'.repeat(200_000),
    };
    expect(await run('return obj', input)).to.deep.equal({ value: input });
    expect(await run('return { made = {}, kept = 1 }')).to.deep.equal({ value: { kept: 1 } });
  });

  it('has no files, processes, modules or bytecode, and keeps nothing between calls', async () => {
    await run('left = 1 string.left = 1 return 1');
    const names = 'os, io, debug, package, require, dofile, loadfile, load, loadstring, left, string.left';
    expect(await run(`return table.maxn({ ${names} })`)).to.deep.equal({ value: 0 });
    expect((await run('\x1bLuaQ')).error).to.include('bytecode');
  });

  const failures = {
    'return {': 'script:1:',
    'error("no such rule")': 'script:1: no such rule',
    'error({})': 'no message',
    'while true do pcall(function() while true do end end) end': 'more than 1s',
    'return string.find(string.rep("a", 5000), string.rep("a-", 30) .. "b")': 'more than 1s',
    'local s = "x" while true do s = s .. s end': 'not enough memory',
    'local t = {} t.t = t return t': 'nested more than',
    'local t = { 1 } for i = 1, 40 do t = { t, t } end return t': 'more than',
    'return { 1, x = 2 }': 'mixes names with positions',
    'return { f = type }': 'a function has no JSON form',
    'return { n = 0 / 0 }': 'not finite',
    'return string.rep("x", 2000000)': 'larger than 1 MiB',
    'return string.rep("é", 600000)': 'larger than 1 MiB',
  };
  for (const [source, cause] of Object.entries(failures)) {
    it(`reports "${cause}" for ${source}, and runs the next script`, async () => {
      const [failed, next] = [await run(source), await run('return 1')];
      expect(failed.error).to.include(cause);
      expect(next).to.deep.equal({ value: 1 });
    });
  }
});
