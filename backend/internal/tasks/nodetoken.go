package tasks

import (
	"context"
	"crypto/hmac"
	"encoding/base32"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loadout/internal/model"
	"loadout/internal/store"
)

// A node's token is ldt_TASK_NUMBER_SIGNATURE, and is never stored. It has the node's number in place of its ID,
// which may be any text.

var errNodeCannotEnd = model.Errorf(model.KindForbidden, "other_node",
	"A node's token cannot end the task, which other nodes share. Use the task's token.")

// numberedNodes returns the IDs of a snapshot's nodes, each at its number.
func numberedNodes(snapshot *model.Snapshot) []string {
	return slices.Sorted(maps.Keys(snapshot.Nodes))
}

// nodeNumberOf returns the number in a token, and whether it has the form of a node's.
func nodeNumberOf(token string) (number int, ok bool) {
	_, afterTask, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	digits, _, ok := strings.Cut(afterTask, "_")
	if !ok {
		return 0, false
	}
	number, err := strconv.Atoi(digits)
	return number, err == nil
}

// nodeToken derives the token of a task's node. That takes both the installation's seed and the task's row, so a
// reader of the database cannot, and neither can someone who has an earlier backup together with its key.
func (s *Service) nodeToken(ctx context.Context, data store.Reader, taskID string, number int) (string, error) {
	hash, err := data.TaskTokenHash(ctx, taskID)
	if err != nil {
		return "", err
	}
	const signatureBytes = 20
	name := fmt.Sprintf("%s%s_%d_", tokenPrefix, taskID, number)
	return name + base32.StdEncoding.EncodeToString(s.store.Derive("node/" + name + hash)[:signatureBytes]), nil
}

// admitNode checks a node's token against the database.
func (s *Service) admitNode(ctx context.Context, data store.Reader, token string, number int) (*admittedTask, error) {
	id := taskIDOf(token)
	genuine, err := s.nodeToken(ctx, data, id, number)
	if model.IsKind(err, model.KindNotFound) || err == nil && !hmac.Equal([]byte(token), []byte(genuine)) {
		return nil, errBadToken
	} else if err != nil {
		return nil, err
	}
	task, err := data.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	snapshot, err := data.Snapshot(ctx, task.SnapshotDigest)
	if err != nil {
		return nil, err
	}
	nodes := numberedNodes(snapshot)
	if task.Status.IsFinal() || number < 0 || number >= len(nodes) {
		return nil, errBadToken
	}
	return s.admit(*task, nodes[number]), nil
}
