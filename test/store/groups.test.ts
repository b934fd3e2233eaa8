import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { Groups } from '../../src/store/groups.js';
import { tempDir } from '../support/files.js';

function empty() {
  const database = Database.openForWriting(tempDir());
  onTestFinished(() => database.close());
  return new Groups(database);
}

test.each([
  ['Семья', 'семья'],
  ['Straße', 'STRASSE'],
  ['ΟΔΟΣ', 'οδος'],
  ['Café', 'cafe\u0301'],
  ['Book club', ' book  CLUB '],
])('%s is found as %s', (name, typed) => {
  const groups = empty();
  groups.see('ag-1', name);
  groups.see('ag-2', 'Other');
  expect(groups.idsNamed(typed)).toEqual(['ag-1']);
});

test('a group keeps its id through a rename, and its name after it has gone', () => {
  const groups = empty();
  for (const id of ['ag-1', 'ag-2', 'ag-3']) groups.see(id, id.toUpperCase());
  groups.see('ag-1', 'Home');
  groups.leave('ag-2');
  groups.leave('ag-3');
  expect(groups.all()).toEqual([
    { id: 'ag-2', name: 'AG-2', present: false },
    { id: 'ag-3', name: 'AG-3', present: false },
    { id: 'ag-1', name: 'Home', present: true },
  ]);
  expect([groups.idsNamed('AG-1'), groups.nameOf('never-seen')]).toEqual([['ag-1'], 'never-seen']);
  groups.see('ag-2', 'AG-2');
  expect(groups.get('ag-2')!.present).toBe(true);
});
