package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

type testRow struct {
	Project     string           `gorm:"primaryKey"`
	Fingerprint string           `gorm:"primaryKey"`
	Result      model.TestResult `gorm:"serializer:json"`
	TestedAt    time.Time
}

func (testRow) TableName() string { return "test_results" }

// Tests returns the latest connection tests of a project or, with none, of the platform.
func (r Reader) Tests(ctx context.Context, project string) (resolve.Tests, error) {
	load := func(ctx context.Context, r Reader) (resolve.Tests, error) {
		rows, err := all[testRow](r.query(ctx).Where("project = ?", project))
		tests := make(resolve.Tests, len(rows))
		for _, row := range rows {
			tests[row.Fingerprint] = &row.Result
		}
		return tests, err
	}
	return r.store.tests.Get(ctx, r, project, load, testsTopic(project))
}

// SaveTest keeps the result of a connection test for a project or, with none, for the platform.
// It leaves out the tools, which are for KeepTools.
func (tx *Tx) SaveTest(project, fingerprint string, result model.TestResult) error {
	tx.touch(testsTopic(project))
	result.Tools = nil
	return upsert(tx, testRow{project, fingerprint, result, result.TestedAt})
}

type toolDefinitionRow struct {
	Digest     string `gorm:"primaryKey"`
	Definition string
	MetAt      time.Time
}

func (toolDefinitionRow) TableName() string { return "tool_definitions" }

// KeepTools stores the definitions of tools by their digests, to show later what a pin stood for. They decide nothing,
// so they are written a few at a time: on SQLite, launches wait for each transaction.
func (s *Store) KeepTools(ctx context.Context, tools []model.Tool) error {
	byDigest := make(map[string]model.Tool, len(tools))
	for _, tool := range tools {
		byDigest[tool.Digest] = tool
	}
	// One order keeps two tests of the same server from deadlocking.
	inOrder := func(a, b model.Tool) int { return strings.Compare(a.Digest, b.Digest) }
	for rest := slices.SortedFunc(maps.Values(byDigest), inOrder); len(rest) > 0; {
		count := toolsForOneTx(rest)
		if err := s.keepSomeTools(ctx, rest[:count]); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return nil
}

// toolsForOneTx returns how many of the first tools make a short transaction.
func toolsForOneTx(tools []model.Tool) int {
	const maxTools, maxBytes = 100, 128 << 10
	size := 0
	for i, tool := range tools {
		if size += len(tool.Definition); i == maxTools || size > maxBytes && i > 0 {
			return i
		}
	}
	return len(tools)
}

// keepSomeTools lets one test at a time ask for a connection. database/sql gives a free one to any who wait,
// so a launch could otherwise be passed over again and again.
func (s *Store) keepSomeTools(ctx context.Context, tools []model.Tool) error {
	if err := s.toolWrites.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.toolWrites.Release(1)
	// Tests that run side by side, or are repeated, mostly meet the same tools.
	digests := mapped(tools, func(tool model.Tool) string { return tool.Digest })
	rows, err := all[toolDefinitionRow](s.query(ctx).Where("digest IN ?", digests).Order("digest"))
	isKept := func(row *toolDefinitionRow, tool model.Tool) bool {
		recent := model.Now().Sub(row.MetAt) < time.Minute
		return recent && row.Digest == tool.Digest && row.Definition == string(tool.Definition)
	}
	if err != nil || slices.EqualFunc(rows, tools, isKept) {
		return err
	}
	return s.inTx(ctx, Runtime, func(tx *Tx) error { return tx.saveTools(tools...) })
}

func (tx *Tx) saveTools(tools ...model.Tool) error {
	return upsert(tx, mapped(tools, func(tool model.Tool) toolDefinitionRow {
		return toolDefinitionRow{tool.Digest, string(tool.Definition), tx.Now()}
	})...)
}
