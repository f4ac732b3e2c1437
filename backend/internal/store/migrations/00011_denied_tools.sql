-- +goose Up

ALTER TABLE bindings ADD COLUMN denied_tools TEXT;
