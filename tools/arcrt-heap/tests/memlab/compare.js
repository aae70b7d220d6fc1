// compare.js ARCRT_HEAP FILE...: memlab, which knows nothing of arcrt, must find the counts, sizes
// and retained sizes that arcrt-heap does.
'use strict';
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {config, TraceFinder, utils} = require('@memlab/core');

const [tool, ...files] = process.argv.slice(2);

function isInsideItsClass(node) {
  for (let above = node.dominatorNode; above.nodeIndex !== 0; above = above.dominatorNode) {
    if (above.name === node.name) return true;
  }
  return false;
}

async function theirs(file) {
  const snapshot = await utils.getSnapshotFromFile(file, {buildNodeIdIndex: true});
  new TraceFinder().calculateAllNodesRetainedSizes(snapshot);
  const classes = new Map();
  snapshot.nodes.forEach(node => {
    if (node.type === 'synthetic') return;
    const {count, size, retained} = classes.get(node.name) ?? {count: 0, size: 0, retained: 0};
    classes.set(node.name, {
      count: count + 1,
      size: size + node.self_size,
      retained: retained + (isInsideItsClass(node) ? 0 : node.retainedSize),
    });
  });
  return classes;
}

function ours(file) {
  const rows = JSON.parse(execFileSync(tool, ['top', file, '--json'])).classes;
  const live = rows.filter(row => row.count > 0);
  return new Map(live.map(({class: name, count, size, retained}) => [name, {count, size, retained}]));
}

async function main() {
  config.muteConsole = true;
  assert(files.length > 0);
  for (const file of files) {
    const classes = ours(file);
    assert(classes.size > 0);
    assert.deepEqual(await theirs(file), classes);
    console.log(`memlab agrees on the ${classes.size} classes of ${file}`);
  }
}

main().catch(error => {
  console.error(error);
  process.exit(1);
});
