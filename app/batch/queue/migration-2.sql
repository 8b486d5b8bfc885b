-- The last of Procrastinate's migrations that its tables have. Format 1 was made by Procrastinate 3.10.
ALTER TABLE format ADD COLUMN procrastinate text NOT NULL DEFAULT '03.04.00_50_post_add_retry_failed_job_procedure.sql';
